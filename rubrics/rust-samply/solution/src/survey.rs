//! The stations of a survey, in the order of their labels.

use std::error::Error;

/// One array per field, so that a scan over positions fetches nothing else.
pub struct Survey {
    labels: Vec<String>,
    pub axes: [Vec<f64>; 3],
}

impl Survey {
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn label(&self, index: usize) -> &str {
        &self.labels[index]
    }
}

pub fn load(path: &str) -> Result<Survey, Box<dyn Error>> {
    let text = std::fs::read_to_string(path)?;
    let mut rows = Vec::new();
    for line in text.lines() {
        let mut fields = line.split(',');
        let label = fields.next().unwrap_or_default();
        let mut position = [0.0; 3];
        for coordinate in &mut position {
            *coordinate = fields.next().ok_or("a line has no position")?.parse()?;
        }
        rows.push((label, position));
    }
    rows.sort_by(|a, b| a.0.cmp(b.0));
    Ok(Survey {
        labels: rows.iter().map(|row| row.0.to_string()).collect(),
        axes: [0, 1, 2].map(|axis| rows.iter().map(|row| row.1[axis]).collect()),
    })
}
