; Runs a kernel over operands of any stride, a block at a time. An operand that is not contiguous goes through its
; row of the scratch space, and so does every operand of a last block that would end inside a vector.

%Operand = type { ptr, i64 }  ; address, stride in bytes

define void @entry(ptr %kernel, i64 %count, i64 %inputs, i64 %total, ptr %operands, i64 %block, ptr %scratch) nounwind {
start:
  %rows = getelementptr ptr, ptr %scratch, i64 %total  ; the kernel's pointers come first
  br label %next_block

next_block:
  %done = phi i64 [0, %start], [%done.next, %block_done]
  %left = sub i64 %count, %done
  %short = icmp slt i64 %left, %block
  %size = select i1 %short, i64 %left, i64 %block
  %first_block = icmp eq i64 %done, 0
  br label %next_operand

; Two passes over the operands: one before the kernel, and one after it.
next_operand:
  %k = phi i64 [0, %next_block], [%k.next, %operand_done], [0, %run]
  %after = phi i1 [false, %next_block], [%after, %operand_done], [true, %run]
  %entry = getelementptr %Operand, ptr %operands, i64 %k
  %operand = load %Operand, ptr %entry
  %base = extractvalue %Operand %operand, 0
  %stride = extractvalue %Operand %operand, 1
  %offset = mul i64 %done, %stride
  %data = getelementptr i8, ptr %base, i64 %offset
  %row.offset = mul i64 %k, %block
  %row = getelementptr double, ptr %rows, i64 %row.offset
  %strided = icmp ne i64 %stride, 8
  %staged = or i1 %strided, %short
  %chosen = select i1 %staged, ptr %row, ptr %data
  %slot = getelementptr ptr, ptr %scratch, i64 %k
  store ptr %chosen, ptr %slot
  %is_output = icmp sge i64 %k, %inputs
  %its_pass = icmp eq i1 %is_output, %after
  %moves = icmp ne i64 %stride, 0  ; a broadcast scalar fills its row once
  %stale = or i1 %moves, %first_block
  %due = and i1 %its_pass, %stale
  %needed = and i1 %due, %staged
  %from = select i1 %after, ptr %row, ptr %data
  %from.step = select i1 %after, i64 8, i64 %stride
  %to = select i1 %after, ptr %data, ptr %row
  %to.step = select i1 %after, i64 %stride, i64 8
  br i1 %needed, label %copy, label %operand_done

copy:
  %i = phi i64 [0, %next_operand], [%i.next, %copy]
  %source = phi ptr [%from, %next_operand], [%source.next, %copy]
  %target = phi ptr [%to, %next_operand], [%target.next, %copy]
  %value = load i64, ptr %source, align 1
  store i64 %value, ptr %target, align 1
  %source.next = getelementptr i8, ptr %source, i64 %from.step
  %target.next = getelementptr i8, ptr %target, i64 %to.step
  %i.next = add i64 %i, 1
  %more_values = icmp slt i64 %i.next, %size
  br i1 %more_values, label %copy, label %operand_done

operand_done:
  %k.next = add i64 %k, 1
  %more_operands = icmp slt i64 %k.next, %total
  br i1 %more_operands, label %next_operand, label %pass_done

pass_done:
  br i1 %after, label %block_done, label %run

run:
  call void %kernel(i64 %size, ptr %scratch)
  br label %next_operand

block_done:
  %done.next = add i64 %done, %size
  %more_blocks = icmp slt i64 %done.next, %count
  br i1 %more_blocks, label %next_block, label %finish

finish:
  ret void
}
