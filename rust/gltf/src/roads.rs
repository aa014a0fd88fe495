//! Roads and train lines, as strips of lines through their points.

use glam::DVec3;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Mesh, Node};
use serde_json::json;
use trackside_scene::{CurveKind, Plan};

use crate::Error;
use crate::document::Document;
use crate::nodes::{Nodes, TO_Y_UP};

/// Gives how many were written.
pub fn write(plan: &Plan, document: &mut Document, nodes: &mut Nodes) -> Result<u64, Error> {
    let mut count = 0;
    for curve in plan.fixtures.curves.iter().filter(|own| matches!(own.kind, CurveKind::Road | CurveKind::TrainLine)) {
        for line in &curve.polylines {
            let zero = line.points[0].round();
            let local = |point: &DVec3| (TO_Y_UP * (point - zero)).as_vec3();
            let positions = document.positions(&Vec::from_iter(line.points.iter().map(local)))?;
            let mut attributes = vec![(Valid(Semantic::Positions), positions)];
            for (name, values) in [("WIDTH", &line.widths), ("BANK", &line.tilts)] {
                if !values.is_empty() {
                    attributes.push((Valid(Semantic::Extras(name.into())), document.attribute(values)?));
                }
            }
            let primitive = Primitive {
                attributes: attributes.into_iter().collect(),
                mode: Valid(if line.closed { Mode::LineLoop } else { Mode::LineStrip }),
                indices: None,
                material: None,
                targets: None,
                extensions: None,
                extras: None,
            };
            let name = Some(curve.name.clone());
            let mesh =
                Mesh { name: name.clone(), primitives: vec![primitive], weights: None, extensions: None, extras: None };
            let mut extras = json!({ "trackside_curve_kind": curve.kind });
            if let Some(road) = &curve.road {
                (extras["trackside_road_type"], extras["trackside_one_way"]) =
                    (json!(road.road_type), json!(road.is_one_way));
            }
            let node = Node {
                name,
                mesh: Some(document.root.push(mesh)),
                translation: Some((TO_Y_UP * zero).as_vec3().into()),
                extras: Some(serde_json::value::to_raw_value(&extras).map_err(std::io::Error::from)?),
                ..Node::default()
            };
            nodes.add(document, std::slice::from_ref(&curve.category), node);
            count += 1;
        }
    }
    Ok(count)
}
