//! What makes a style valid.

use std::collections::BTreeMap;

use super::decals::Component;
use super::layers::Style;
use super::schema::{SMALL, Value};
use crate::{Error, Result};

impl Style {
    /// Finds the first value that is out of range, and names it as the file does.
    pub fn check(&self) -> Result<()> {
        self.check_range(None).map_err(|cause| Error::Style(cause.trim_start_matches('.').into()))?;
        self.check_scales()?;
        self.check_atlases()
    }

    fn check_scales(&self) -> Result<()> {
        let flat = self.layers.iter().position(|layer| layer.scale.iter().any(|scale| scale.abs() < SMALL));
        flat.map_or(Ok(()), |index| Err(Error::Style(format!("layers[{index}].scale: it is within {SMALL} of zero"))))
    }

    /// A frame lies within its atlas, and a material has one atlas, whichever component shows it.
    fn check_atlases(&self) -> Result<()> {
        let mut grids = BTreeMap::new();
        for (index, layer) in self.layers.iter().enumerate() {
            for (place, Component { material, rows, columns, frame, .. }) in layer.decals.components.iter().enumerate()
            {
                let refuse = |cause| Err(Error::Style(format!("layers[{index}].decals.components[{place}]{cause}")));
                let last = rows * columns - 1;
                if *frame > last {
                    return refuse(format!(
                        ".frame: {frame} is outside an atlas of {rows} x {columns}, whose last is {last}"
                    ));
                }
                let Some(material) = material else { continue };
                let first = *grids.entry(material).or_insert([rows, columns]);
                if first != [rows, columns] {
                    let [rows, columns] = first;
                    return refuse(format!(
                        ": an earlier component gives \"{material}\" an atlas of {rows} x {columns}, and a material \
                         has only one"
                    ));
                }
            }
        }
        Ok(())
    }
}
