; Runs a kernel over operands of any stride, a block at a time. An operand that is not contiguous goes through its
; row of the scratch space, and so does every operand of a last vector that the points do not fill.
; The signature is that of the inner loop of a NumPy ufunc.

%Job = type { ptr, i64, i64, i64, i64, ptr }  ; kernel, inputs, operands, points in a block, lanes, epilogue

define void @entry(ptr %addresses, ptr %dimensions, ptr %strides, ptr %job.at) nounwind "probe-stack"="inline-asm" {
start:
  %job = load %Job, ptr %job.at
  %kernel = extractvalue %Job %job, 0
  %inputs = extractvalue %Job %job, 1
  %total = extractvalue %Job %job, 2
  %block = extractvalue %Job %job, 3
  %lanes = extractvalue %Job %job, 4
  %epilogue = extractvalue %Job %job, 5
  %count = load i64, ptr %dimensions
  %cells = mul i64 %total, %block
  %rows = alloca double, i64 %cells, align 64
  %pointers = alloca ptr, i64 %total
  %whole_vectors = sub i64 0, %lanes
  %some = icmp sgt i64 %count, 0
  br i1 %some, label %next_block, label %finish

next_block:
  %done = phi i64 [0, %start], [%done.next, %block_done]
  %left = sub i64 %count, %done
  %short = icmp slt i64 %left, %lanes
  %last = icmp slt i64 %left, %block
  %left.whole = and i64 %left, %whole_vectors
  %size.whole = select i1 %last, i64 %left.whole, i64 %block
  %size = select i1 %short, i64 %left, i64 %size.whole
  %first_block = icmp eq i64 %done, 0
  br label %next_operand

; Two passes over the operands: one before the kernel, and one after it.
next_operand:
  %k = phi i64 [0, %next_block], [%k.next, %operand_done], [0, %run]
  %after = phi i1 [false, %next_block], [%after, %operand_done], [true, %run]
  %base.at = getelementptr ptr, ptr %addresses, i64 %k
  %base = load ptr, ptr %base.at
  %stride.at = getelementptr i64, ptr %strides, i64 %k
  %stride = load i64, ptr %stride.at
  %offset = mul i64 %done, %stride
  %data = getelementptr i8, ptr %base, i64 %offset
  %row.offset = mul i64 %k, %block
  %row = getelementptr double, ptr %rows, i64 %row.offset
  %strided = icmp ne i64 %stride, 8
  %staged = or i1 %strided, %short
  %chosen = select i1 %staged, ptr %row, ptr %data
  %slot = getelementptr ptr, ptr %pointers, i64 %k
  store ptr %chosen, ptr %slot
  %is_output = icmp sge i64 %k, %inputs
  %its_pass = icmp eq i1 %is_output, %after
  %moves = icmp ne i64 %stride, 0  ; a broadcast scalar fills its row once
  %changes = or i1 %moves, %after
  %stale = or i1 %changes, %first_block
  %due = and i1 %its_pass, %stale
  %needed = and i1 %due, %staged
  %from = select i1 %after, ptr %row, ptr %data
  %from.step = select i1 %after, i64 8, i64 %stride
  %to = select i1 %after, ptr %data, ptr %row
  %to.step = select i1 %after, i64 %stride, i64 8
  %filled = select i1 %short, i64 %lanes, i64 %size  ; spare lanes repeat the last point, and so take its branches
  %copied = select i1 %after, i64 %size, i64 %filled
  br i1 %needed, label %copy, label %operand_done

copy:
  %i = phi i64 [0, %next_operand], [%i.next, %copy]
  %source = phi ptr [%from, %next_operand], [%source.next, %copy]
  %target = phi ptr [%to, %next_operand], [%target.next, %copy]
  %value = load i64, ptr %source, align 1
  store i64 %value, ptr %target, align 1
  %i.next = add i64 %i, 1
  %more_points = icmp slt i64 %i.next, %size
  %source.step = select i1 %more_points, i64 %from.step, i64 0
  %source.next = getelementptr i8, ptr %source, i64 %source.step
  %target.next = getelementptr i8, ptr %target, i64 %to.step
  %more_values = icmp slt i64 %i.next, %copied
  br i1 %more_values, label %copy, label %operand_done

operand_done:
  %k.next = add i64 %k, 1
  %more_operands = icmp slt i64 %k.next, %total
  br i1 %more_operands, label %next_operand, label %pass_done

pass_done:
  br i1 %after, label %block_done, label %run

run:
  call void %kernel(i64 %size, ptr %pointers)
  br label %next_operand

block_done:
  %done.next = add i64 %done, %size
  %more_blocks = icmp slt i64 %done.next, %count
  br i1 %more_blocks, label %next_block, label %finish

finish:
  call void %epilogue()
  ret void
}
