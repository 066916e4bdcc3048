; result[r] = theta[r] - size * slope(theta[r].x, y) * x for each repetition r, where (x, y) is row rows[r] of the data.
; It returns 0 if every result is finite, and NaN otherwise. The dimension and the block are filled in before compiling.

%Row = type [$d x double]
; repetitions, the slope's kernel, X, y, that kernel's operands, and among them its margins, labels and slopes
%Job = type { i64, ptr, ptr, ptr, ptr, ptr, ptr, ptr }

declare double @llvm.vector.reduce.fadd.v${d}f64(double, <$d x double>)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
declare i64 @llvm.umin.i64(i64, i64)

define double @entry(ptr %job.at, ptr %rows, ptr %theta, ptr %result, double %size) nounwind {
start:
  %job = load %Job, ptr %job.at
  %count = extractvalue %Job %job, 0
  %kernel = extractvalue %Job %job, 1
  %X = extractvalue %Job %job, 2
  %y = extractvalue %Job %job, 3
  %operands = extractvalue %Job %job, 4
  %margins = extractvalue %Job %job, 5
  %labels = extractvalue %Job %job, 6
  %slopes = extractvalue %Job %job, 7
  br label %next_block

next_block:
  %done = phi i64 [0, %start], [%done.next, %block_done]
  %zeros.before = phi double [0.0, %start], [%zeros.next, %block_done]
  %left = sub i64 %count, %done
  %last = sub i64 %left, 1
  %length = call i64 @llvm.umin.i64(i64 %left, i64 $block)
  %block.rows = getelementptr i64, ptr %rows, i64 %done
  %block.theta = getelementptr %Row, ptr %theta, i64 %done
  %block.result = getelementptr %Row, ptr %result, i64 %done
  br label %margin

margin:
  %i = phi i64 [0, %next_block], [%i.next, %margin]
  %row.at = getelementptr i64, ptr %block.rows, i64 %i
  %row = load i64, ptr %row.at
  %x.at = getelementptr %Row, ptr %X, i64 %row
  %x = load <$d x double>, ptr %x.at, align 1
  %point.at = getelementptr %Row, ptr %block.theta, i64 %i
  %point = load <$d x double>, ptr %point.at, align 1
  %products = fmul <$d x double> %x, %point
  %m = call reassoc double @llvm.vector.reduce.fadd.v${d}f64(double -0.0, <$d x double> %products)
  %m.at = getelementptr double, ptr %margins, i64 %i
  store double %m, ptr %m.at
  %y.at = getelementptr double, ptr %y, i64 %row
  %label = load double, ptr %y.at, align 1
  %label.at = getelementptr double, ptr %labels, i64 %i
  store double %label, ptr %label.at
  %i.next = add i64 %i, 1
  %more_margins = icmp ult i64 %i.next, %length
  br i1 %more_margins, label %margin, label %slope

slope:
  call void %kernel(i64 $block, ptr %operands)
  br label %update

update:
  %j = phi i64 [0, %slope], [%j.next, %update]
  %zeros = phi double [%zeros.before, %slope], [%zeros.next, %update]
  %row2.at = getelementptr i64, ptr %block.rows, i64 %j
  %row2 = load i64, ptr %row2.at
  %x2.at = getelementptr %Row, ptr %X, i64 %row2
  %x2 = load <$d x double>, ptr %x2.at, align 1
  %old.at = getelementptr %Row, ptr %block.theta, i64 %j
  %old = load <$d x double>, ptr %old.at, align 1
  %slope.at = getelementptr double, ptr %slopes, i64 %j
  %slope.value = load double, ptr %slope.at
  %factor = fmul double %size, %slope.value
  %factor.first = insertelement <$d x double> poison, double %factor, i64 0
  %factors = shufflevector <$d x double> %factor.first, <$d x double> poison, <$d x i32> zeroinitializer
  %move = fmul <$d x double> %factors, %x2
  %new = fsub <$d x double> %old, %move
  %new.at = getelementptr %Row, ptr %block.result, i64 %j
  store <$d x double> %new, ptr %new.at, align 1
  %differences = fsub <$d x double> %new, %new
  %zero = call reassoc double @llvm.vector.reduce.fadd.v${d}f64(double -0.0, <$d x double> %differences)
  %zeros.next = fadd double %zeros, %zero
  ; Random rows of a large data set miss the cache, so ask now for the next block's.
  %ahead = add i64 %j, $block
  %ahead.within = call i64 @llvm.umin.i64(i64 %ahead, i64 %last)
  %later.at = getelementptr i64, ptr %block.rows, i64 %ahead.within
  %later = load i64, ptr %later.at
  %later.first = getelementptr %Row, ptr %X, i64 %later
  %later.end = getelementptr %Row, ptr %later.first, i64 1
  %later.last = getelementptr i8, ptr %later.end, i64 -1
  %later.y = getelementptr double, ptr %y, i64 %later
  call void @llvm.prefetch.p0(ptr %later.first, i32 0, i32 2, i32 1)
  call void @llvm.prefetch.p0(ptr %later.last, i32 0, i32 2, i32 1)
  call void @llvm.prefetch.p0(ptr %later.y, i32 0, i32 2, i32 1)
  %j.next = add i64 %j, 1
  %more_updates = icmp ult i64 %j.next, %length
  br i1 %more_updates, label %update, label %block_done

block_done:
  %done.next = add i64 %done, %length
  %more_blocks = icmp ult i64 %done.next, %count
  br i1 %more_blocks, label %next_block, label %finish

finish:
  ret double %zeros.next
}
