//! Distances between stations.

use crate::survey::Survey;

fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// The distance from one station to the closest other one.
#[inline(never)] // so that it shows in a profile under its own name
pub fn nearest(survey: &Survey, probe: usize) -> f64 {
    let from = &survey.stations[probe].position;
    let mut least = f64::INFINITY;
    for (index, station) in survey.stations.iter().enumerate() {
        if index != probe {
            least = least.min(squared_distance(from, &station.position));
        }
    }
    least.sqrt()
}

/// The root-mean-square distance of the stations from their centre.
pub fn spread(survey: &Survey) -> f64 {
    let count = survey.len() as f64;
    let centre: Vec<f64> = (0..3)
        .map(|axis| survey.stations.iter().map(|s| s.position[axis]).sum::<f64>() / count)
        .collect();
    let total: f64 = survey
        .stations
        .iter()
        .map(|station| squared_distance(&centre, &station.position))
        .sum();
    (total / count).sqrt()
}
