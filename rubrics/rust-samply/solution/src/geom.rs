//! Distances between stations.

use crate::survey::Survey;
use std::ops::Range;

/// Separate running minima, which the compiler keeps in vector registers.
const LANES: usize = 8;

fn least_squared_distance(survey: &Survey, from: [f64; 3], range: Range<usize>) -> f64 {
    let [xs, ys, zs] = [0, 1, 2].map(|axis| &survey.axes[axis][range.clone()]);
    let squared = |x: f64, y: f64, z: f64| {
        (x - from[0]) * (x - from[0]) + (y - from[1]) * (y - from[1]) + (z - from[2]) * (z - from[2])
    };
    let mut least = [f64::INFINITY; LANES];
    let chunks = xs.chunks_exact(LANES).zip(ys.chunks_exact(LANES));
    for ((x, y), z) in chunks.zip(zs.chunks_exact(LANES)) {
        for lane in 0..LANES {
            let distance = squared(x[lane], y[lane], z[lane]);
            least[lane] = if distance < least[lane] { distance } else { least[lane] };
        }
    }
    let rest = (xs.len() / LANES * LANES..xs.len()).map(|i| squared(xs[i], ys[i], zs[i]));
    rest.chain(least).fold(f64::INFINITY, f64::min)
}

/// The distance from one station to the closest other one.
#[inline(never)] // so that it shows in a profile under its own name
pub fn nearest(survey: &Survey, probe: usize) -> f64 {
    let from = [0, 1, 2].map(|axis| survey.axes[axis][probe]);
    let before = least_squared_distance(survey, from, 0..probe);
    let after = least_squared_distance(survey, from, probe + 1..survey.len());
    before.min(after).sqrt()
}

/// The root-mean-square distance of the stations from their centre.
pub fn spread(survey: &Survey) -> f64 {
    let count = survey.len() as f64;
    let mut total = 0.0;
    for axis in &survey.axes {
        let centre = axis.iter().sum::<f64>() / count;
        total += axis.iter().map(|value| (value - centre) * (value - centre)).sum::<f64>();
    }
    (total / count).sqrt()
}
