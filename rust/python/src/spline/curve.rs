//! Splines and the commands on them.

use glam::DVec3;
use pyo3::prelude::*;
use trackside_spline::curve::{self, Basis, Point};
use trackside_spline::fitting;
use trackside_spline::path::{Path, PathOptions};
use trackside_spline::style::FrameMode;

use super::arrays::{self, Any, export, flat, optional, rows};
use crate::refused;

/// One spline of a curve. It never changes: commands return a new one.
#[pyclass(frozen, eq, module = "trackside.spline")]
#[derive(PartialEq)]
pub struct Spline(pub curve::Spline);

pub fn unwrapped(splines: &[PyRef<Spline>]) -> Vec<curve::Spline> {
    splines.iter().map(|spline| spline.0.clone()).collect()
}

fn frame_mode(name: &str) -> PyResult<FrameMode> {
    serde_json::from_value(name.into()).map_err(refused)
}

impl Spline {
    fn vectors(&self, py: Python, of: impl Fn(&Point) -> DVec3) -> PyResult<Py<PyAny>> {
        export::<f64, _>(py, self.0.points.iter().map(of).collect(), &[3])
    }

    fn numbers(&self, py: Python, of: impl Fn(&Point) -> f64) -> PyResult<Py<PyAny>> {
        export::<f64, _>(py, self.0.points.iter().map(of).collect(), &[])
    }

    fn path(&self, frame: FrameMode) -> PyResult<Path> {
        Path::new(&self.0, &PathOptions { frame, ..PathOptions::default() }).map_err(refused)
    }
}

#[pymethods]
impl Spline {
    #[new]
    #[pyo3(signature = (
        points, *, closed = false, left = None, right = None, tilt = None, radius = None, order = None, weight = None,
        endpoint = true, bezier_knots = false
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are keyword arguments in Python")]
    fn new(
        points: &Any,
        closed: bool,
        left: Option<&Any>,
        right: Option<&Any>,
        tilt: Option<&Any>,
        radius: Option<&Any>,
        order: Option<usize>,
        weight: Option<&Any>,
        endpoint: bool,
        bezier_knots: bool,
    ) -> PyResult<Self> {
        fn assign<Row: bytemuck::Pod>(
            points: &mut [Point],
            (name, array): (&str, Option<&Any>),
            field: impl Fn(&mut Point) -> &mut Row,
        ) -> PyResult<()> {
            let values = optional::<f64, Row>(array, name)?;
            if array.is_some() && values.len() != points.len() {
                return Err(refused(format!("{name} has {} values for {} points", values.len(), points.len())));
            }
            points.iter_mut().zip(values).for_each(|(point, value)| *field(point) = value);
            Ok(())
        }
        let basis = match (order, left, right) {
            (None, None, None) => Basis::Poly,
            (None, Some(_), Some(_)) => Basis::Bezier,
            (Some(order), None, None) => Basis::Nurbs { order, endpoint, bezier: bezier_knots },
            _ => return Err(refused("a spline has both handles, or an order, or neither")),
        };
        let mut points: Vec<Point> = rows::<f64, DVec3>(points, "points")?.into_iter().map(Point::from).collect();
        assign(&mut points, ("left", left), |point| &mut point.left)?;
        assign(&mut points, ("right", right), |point| &mut point.right)?;
        assign(&mut points, ("tilt", tilt), |point| &mut point.tilt)?;
        assign(&mut points, ("radius", radius), |point| &mut point.radius)?;
        assign(&mut points, ("weight", weight), |point| &mut point.weight)?;
        let spline = curve::Spline { basis, points, closed };
        spline.check().map_err(refused)?;
        Ok(Self(spline))
    }

    #[getter]
    fn kind(&self) -> &'static str {
        match self.0.basis {
            Basis::Bezier => "bezier",
            Basis::Poly => "poly",
            Basis::Nurbs { .. } => "nurbs",
        }
    }

    #[getter]
    fn knots(&self) -> Option<(usize, bool, bool)> {
        if let Basis::Nurbs { order, endpoint, bezier } = self.0.basis { Some((order, endpoint, bezier)) } else { None }
    }

    #[getter]
    fn closed(&self) -> bool {
        self.0.closed
    }

    #[getter]
    fn points(&self, py: Python) -> PyResult<Py<PyAny>> {
        self.vectors(py, |point| point.position)
    }

    #[getter]
    fn left(&self, py: Python) -> PyResult<Py<PyAny>> {
        self.vectors(py, |point| point.left)
    }

    #[getter]
    fn right(&self, py: Python) -> PyResult<Py<PyAny>> {
        self.vectors(py, |point| point.right)
    }

    #[getter]
    fn tilt(&self, py: Python) -> PyResult<Py<PyAny>> {
        self.numbers(py, |point| point.tilt)
    }

    #[getter]
    fn radius(&self, py: Python) -> PyResult<Py<PyAny>> {
        self.numbers(py, |point| point.radius)
    }

    #[getter]
    fn weight(&self, py: Python) -> PyResult<Py<PyAny>> {
        self.numbers(py, |point| point.weight)
    }

    /// The length in metres.
    fn length(&self) -> PyResult<f64> {
        Ok(self.path(FrameMode::Level)?.length())
    }

    /// The position, tangent, left and up at each distance.
    #[pyo3(signature = (distances, frame = "level"))]
    fn frames(&self, distances: &Any, frame: &str) -> PyResult<Py<PyAny>> {
        let path = self.path(frame_mode(frame)?)?;
        let frames = flat::<f64>(distances)?.into_iter().map(|distance| path.at(distance));
        export::<f64, _>(distances.py(), frames.map(|at| [at.position, at.tangent, at.left, at.up]).collect(), &[4, 3])
    }

    /// How far along it comes closest to a point, and how close.
    fn nearest(&self, point: [f64; 3]) -> PyResult<(f64, f64)> {
        self.0.nearest(point.into()).map_err(refused)
    }

    /// The distance between its end and the other's that lie closest.
    fn gap_to(&self, other: &Self) -> PyResult<f64> {
        Ok(self.0.nearest_ends(&other.0).map_err(refused)?.2)
    }

    /// The spline after a 4 x 4 matrix.
    fn transformed(&self, matrix: &Any) -> PyResult<Self> {
        let matrix = arrays::matrix(matrix)?;
        let mut spline = self.0.clone();
        for point in &mut spline.points {
            for vector in [&mut point.position, &mut point.left, &mut point.right] {
                *vector = matrix.transform_point3(*vector);
            }
            point.tilt *= matrix.matrix3.determinant().signum();
        }
        spline.check().map_err(refused)?;
        Ok(Self(spline))
    }

    /// The same shape as Bézier segments.
    fn to_bezier(&self) -> Self {
        Self(self.0.to_bezier())
    }

    /// The same shape and banking, run the other way.
    fn flipped(&self) -> Self {
        Self(self.0.flipped())
    }

    /// The two parts either side of a distance, or a loop opened there.
    fn split(&self, distance: f64) -> PyResult<Vec<Self>> {
        Ok(self.0.split(distance).map_err(refused)?.into_iter().map(Self).collect())
    }

    /// One spline through both, linked at their nearest ends.
    fn joined(&self, other: &Self) -> PyResult<Self> {
        self.0.joined(&other.0).map(Self).map_err(refused)
    }

    /// The spline closed into a loop.
    fn looped(&self) -> Self {
        Self(self.0.closed())
    }

    /// The spline as a style with these settings reads it.
    #[pyo3(signature = (*, close_loops = true, smooth_arcs = true))]
    fn tidied(&self, close_loops: bool, smooth_arcs: bool) -> Self {
        Self(self.0.tidied(close_loops, smooth_arcs).into_owned())
    }

    /// The spline with its nearest end on that of `target`, sharing its tangent and roll.
    #[pyo3(signature = (target, frame = "level", target_frame = "level"))]
    fn attached(&self, target: &Self, frame: &str, target_frame: &str) -> PyResult<Self> {
        self.0.attached(&target.0, [frame_mode(frame)?, frame_mode(target_frame)?]).map(Self).map_err(refused)
    }

    /// The spline with as few points as keep it within `tolerance` metres.
    #[pyo3(signature = (tolerance = 0.01))]
    fn simplified(&self, tolerance: f64) -> Self {
        Self(self.0.simplified(tolerance))
    }

    /// The spline with the tilts and radii that give its points these Up vectors.
    fn banked(&self, ups: &Any) -> PyResult<Self> {
        Ok(Self(self.0.banked(&rows::<f64, DVec3>(ups, "ups")?)))
    }
}

/// Splines, each with the numbers of its pieces in order.
type Rows = Vec<(Spline, Vec<usize>)>;

fn export_rows(rows: Vec<curve::Traced>) -> Rows {
    rows.into_iter().map(|row| (Spline(row.spline), row.pieces)).collect()
}

/// Splines through the chained ends of loose pieces.
#[pyfunction]
pub fn trace(ends: &Any) -> PyResult<Rows> {
    let pieces = rows::<f64, [DVec3; 2]>(ends, "ends")?;
    Ok(export_rows(ends.py().detach(|| curve::trace(&pieces))))
}

/// Clean splines along the chosen pieces of an imported run.
#[pyfunction]
#[pyo3(signature = (splines, chosen, ups, rigid, x_range, *, rigid_chosen = None, height = 1.0))]
pub fn fit_run(
    splines: Vec<PyRef<Spline>>,
    chosen: &Any,
    ups: &Any,
    rigid: &Any,
    x_range: [f64; 2],
    rigid_chosen: Option<&Any>,
    height: f64,
) -> PyResult<Rows> {
    let (ups, matrices) = (rows::<f64, DVec3>(ups, "ups")?, arrays::matrices(rigid, "rigid")?);
    let rigid_chosen = rigid_chosen.map_or(Ok(Vec::new()), flat)?;
    let rigid = fitting::Rigid { matrices: &matrices, chosen: &rigid_chosen, x_range };
    Ok(export_rows(fitting::fit_run(&unwrapped(&splines), &flat(chosen)?, &ups, rigid, height)))
}

/// The axis along which the instances of a scatter join, clean splines along the chosen ones, and their pitch.
#[pyfunction]
pub fn fit_scatter(every: &Any, chosen: &Any, corners: &Any) -> PyResult<(usize, Rows, Option<f64>)> {
    let model = rows::<f64, DVec3>(corners, "corners")?.into_iter().collect();
    let fit = fitting::fit_scatter(&arrays::matrices(every, "every")?, &arrays::matrices(chosen, "chosen")?, model);
    Ok((fit.axis, export_rows(fit.rows), fit.pitch))
}
