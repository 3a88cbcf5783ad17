//! The stations of a survey, in the order of their labels.

use std::error::Error;

pub struct Station {
    pub label: String,
    /// Hourly readings. This report does not use them, but other tools share the type.
    #[allow(dead_code)]
    pub readings: [f64; 48],
    pub position: Vec<f64>,
}

pub struct Survey {
    pub stations: Vec<Box<Station>>,
}

impl Survey {
    pub fn len(&self) -> usize {
        self.stations.len()
    }

    pub fn label(&self, index: usize) -> &str {
        &self.stations[index].label
    }
}

pub fn load(path: &str) -> Result<Survey, Box<dyn Error>> {
    let mut stations = Vec::new();
    for line in std::fs::read_to_string(path)?.lines() {
        let (label, coordinates) = line.split_once(',').ok_or("a line has no position")?;
        let position = coordinates
            .split(',')
            .map(str::parse)
            .collect::<Result<_, _>>()?;
        stations.push(Box::new(Station {
            label: label.to_string(),
            readings: [0.0; 48],
            position,
        }));
    }
    stations.sort_by(|a, b| a.label.cmp(&b.label));
    Ok(Survey { stations })
}
