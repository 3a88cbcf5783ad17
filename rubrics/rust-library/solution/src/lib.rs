//! Statistics over every window of `width` neighbouring values. `width` is at least 1.

/// The largest value of each window.
pub fn window_maxima(values: &[u32], width: usize) -> Vec<u32> {
    // A window is the end of one block of `width` values and the start of the next.
    let mut to_block_end = values.to_vec();
    let mut from_block_start = values.to_vec();
    for block in to_block_end.chunks_mut(width) {
        running_maximum(block.iter_mut().rev());
    }
    for block in from_block_start.chunks_mut(width) {
        running_maximum(block.iter_mut());
    }
    from_block_start.iter().skip(width - 1).zip(&to_block_end).map(|(a, b)| *a.max(b)).collect()
}

fn running_maximum<'a>(values: impl Iterator<Item = &'a mut u32>) {
    let mut largest = 0;
    for value in values {
        largest = largest.max(*value);
        *value = largest;
    }
}

/// The sum of each window.
pub fn window_sums(values: &[u32], width: usize) -> Vec<u64> {
    let mut totals = vec![0];
    for &value in values {
        totals.push(totals[totals.len() - 1] + u64::from(value));
    }
    totals.iter().skip(width).zip(&totals).map(|(end, start)| end - start).collect()
}
