use glam::{DVec2, DVec3, dvec3};
use png::{BitDepth, ColorType};
use trackside_spline::Spline;
use trackside_spline::mask::{Area, read, write};
use trackside_spline::path::{Path, PathOptions};

use crate::fixtures::*;

const AREA: Area = Area { min: DVec2::splat(-64.0), max: DVec2::splat(64.0) };

fn path(spline: &Spline) -> Path {
    Path::new(spline, &PathOptions { use_radius: true, ..PathOptions::default() }).unwrap()
}

/// The farthest that any place on one spline is from the other.
fn strays(a: &Spline, b: &Spline) -> f64 {
    let one_way = |from: Path, to: Path| {
        let points = steps(0.0, from.length(), 300).into_iter().map(|distance| from.at(distance).position);
        points.map(|point| to.at(to.nearest(point)).position.distance(point)).fold(0.0, f64::max)
    };
    one_way(path(a), path(b)).max(one_way(path(b), path(a)))
}

#[test]
fn a_round_trip_stays_within_a_pixel_and_a_half() {
    let wave = through(|u| dvec3(u, 20.0 * (u / 15.0).sin() + 0.3 * u, 0.0), &steps(-50.0, 50.0, 20), false);
    let straight = |degrees: f64| {
        Spline::poly([-40.0, 50.0].map(|end| (DVec2::from_angle(degrees.to_radians()) * end + 0.3).extend(0.0)), false)
    };
    for (index, spline) in
        [wave, circle(40.0)].into_iter().chain([0.0, 7.0, 30.0, 45.0, 90.0, 135.0].map(straight)).enumerate()
    {
        for width in [1.0, 2.5, 6.0] {
            let png = write(std::slice::from_ref(&spline), AREA, [256, 256], Some(width)).unwrap();
            let [found] = &read(&png, AREA, 10.0).unwrap()[..] else { panic!("{index} {width}") };
            assert!(strays(&spline, found) <= 1.5 * 0.5, "{index} {width}: {}", strays(&spline, found));
            assert!(found.closed == spline.closed && found.points.len() < 40);
            found.points.iter().for_each(|point| near(2.0 * point.radius, width, 1.5 * 0.5));
        }
    }
}

#[test]
fn widths_follow_the_radius_and_lines_break_at_branches() {
    let mut bar = poly(&[[-50.0, 30.0, 0.0], [50.0, 30.0, 0.0]], false);
    bar.points[1].radius = 4.0;
    let [stem, stub] = [[[0.0, 30.0], [0.0, -40.0]], [[30.0, -30.0], [36.0, -30.0]]]
        .map(|ends| poly(&ends.map(|[x, y]| [x, y, 0.0]), false));
    let png = write(&[bar, stem, stub], AREA, [256, 256], None).unwrap();
    let found = read(&png, AREA, 10.0).unwrap();
    assert_eq!((found.len(), read(&png, AREA, 3.0).unwrap().len()), (3, 4));
    for spline in &found {
        assert!(
            [0, spline.points.len() - 1].iter().any(|&end| spline.points[end].position.distance(DVec3::Y * 30.0) < 1.0)
        );
        let on_bar = spline.points.iter().filter(|point| point.position.x.abs() > 5.0);
        on_bar.for_each(|point| near(point.radius, 2.5 + 0.03 * point.position.x, 0.5));
    }
}

/// 64 x 64 pixels, with `line` on rows 10 to 12 and `ground` elsewhere. Their bytes repeat along each row.
fn picture(colour: ColorType, depth: BitDepth, [ground, line]: [&[u8]; 2]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 64, 64);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette(&[255, 255, 255, 10, 10, 90][..]);
    }
    let bytes = 8 * colour.samples() * depth as usize;
    let rows = (0..64)
        .flat_map(|row| if (10..=12).contains(&row) { line } else { ground }.iter().copied().cycle().take(bytes));
    encoder.write_header().unwrap().write_image_data(&rows.collect::<Vec<u8>>()).unwrap();
    file
}

#[test]
fn every_kind_of_png_is_read_however_faint_its_line() {
    for png in [
        picture(ColorType::Grayscale, BitDepth::Eight, [&[127], &[128]]),
        picture(ColorType::Grayscale, BitDepth::Sixteen, [&[0x7f, 0xff], &[0x80, 0]]),
        picture(ColorType::Grayscale, BitDepth::One, [&[0], &[255]]),
        picture(ColorType::Indexed, BitDepth::Two, [&[0x55], &[0]]),
        picture(ColorType::Rgba, BitDepth::Sixteen, [&[255, 255, 255, 255, 255, 255, 0, 0], &[255]]),
        picture(ColorType::Rgb, BitDepth::Eight, [&[200, 0, 0], &[255, 255, 0]]),
    ] {
        let [found] = &read(&png, AREA, 10.0).unwrap()[..] else { panic!() };
        assert!(strays(found, &poly(&[[-61.0, 41.0, 0.0], [61.0, 41.0, 0.0]], false)) < 1.0, "{found:?}");
        near(found.points[0].radius, 3.0, 0.3);
    }
}

#[test]
fn a_blank_broken_or_huge_png_gives_a_clear_message() {
    let blank = picture(ColorType::Grayscale, BitDepth::Eight, [&[0], &[0]]);
    let mut huge = Vec::new();
    png::Encoder::new(&mut huge, 60_000, 60_000).write_header().unwrap().write_chunk(png::chunk::IDAT, &[0]).unwrap();
    for (png, expected) in [
        (&blank[..], "it is blank"),
        (&picture(ColorType::Grayscale, BitDepth::Eight, [&[255], &[255]]), "it is blank"),
        (&blank[..blank.len() / 2], "it is not a readable PNG"),
        (b"GIF89a and so on", "it is not a readable PNG"),
        (&huge, "it is 60000 x 60000 pixels"),
    ] {
        let message = read(png, AREA, 10.0).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
    let short = picture(ColorType::Grayscale, BitDepth::Eight, [&[0], &[255]]);
    assert_eq!(read(&short, AREA, 500.0).unwrap_err().to_string(), "it has no line of 500 m or more");
    assert!(read(&blank, Area { min: AREA.max, max: AREA.min }, 1.0).unwrap_err().to_string().contains("rectangle"));
    let far = poly(&[[500.0, 0.0, 0.0], [600.0, 0.0, 0.0]], false);
    assert_eq!(write(&[far], AREA, [64, 64], None).unwrap_err().to_string(), "no curve lies within its rectangle");
}
