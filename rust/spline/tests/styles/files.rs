use trackside_spline::{Style, presets};

#[test]
fn a_style_survives_saving_in_any_encoding_that_editors_write() {
    for style in presets::names().map(|name| presets::style(name).unwrap()) {
        let text = format!("\u{feff}{}", style.to_json().replace('\n', "\r\n"));
        let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
        for bytes in
            [style.to_json().into_bytes(), text.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
        {
            assert_eq!(Style::from_bytes(&bytes).unwrap(), style);
        }
    }
}

#[test]
fn settings_that_are_left_out_take_their_defaults() {
    let layer = Style::from_json(r#"{"layers": [{"side_offset": 2}]}"#).unwrap().layers.remove(0);
    assert!(layer.enabled && layer.modules.upright && !layer.cuts);
    assert_eq!(
        [layer.side_offset, layer.corner_angle, layer.modules.spacing, layer.extrusion.tile],
        [2.0, 15.0, 1.0, 1.0]
    );
}

#[test]
fn a_malformed_file_says_what_is_wrong_and_where() {
    for (text, expected) in [
        ("", "it is not valid JSON: EOF while parsing a value at line 1"),
        ("{\"layers\": [\n{\"name\": }]}", "it is not valid JSON: expected value at line 2 column 10"),
        ("[1]", "it is not a style"),
        (r#"{"version": 99, "strata": []}"#, "it is a version 99 style"),
        (r#"{"layers": [{"side_ofset": 1}]}"#, "layers[0].side_ofset: unknown field `side_ofset`, expected one of"),
        (r#"{"layers": [{}, {"modules": {"fit": "snug"}}]}"#, "layers[1].modules.fit: unknown variant `snug`"),
        (r#"{"layers": [{"modules": {"gap": "wide"}}]}"#, "layers[0].modules.gap: invalid type"),
        (r#"{"layers": [{"modules": {"spacing": 0}}]}"#, "layers[0].modules.spacing: 0 is not between"),
        (r#"{"layers": [{"modules": {"count": 2.5}}]}"#, "layers[0].modules.count: 2.5 is not a whole number"),
        (r#"{"layers": [{"modules": {"seed": -1}}]}"#, "layers[0].modules.seed: -1 is too low"),
        (r#"{"layers": [{"decals": {"seed": 3000000000}}]}"#, "layers[0].decals.seed: 3000000000 is not between"),
        (r#"{"layers": [{"modules": {"wires": [{}, {"sag": 2}]}}]}"#, "layers[0].modules.wires[1].sag: 2 is not"),
        (r#"{"layers": [{"cuts": true, "cuts": false}]}"#, "layers[0]: duplicate field `cuts`"),
    ] {
        let message = Style::from_json(text).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
    assert!(Style::from_bytes(&[0x89, b'P', b'N', b'G']).is_err());
}

#[test]
fn choices_in_capitals_and_whole_numbers_with_a_point_are_read_as_meant() {
    let style = |shape, count, turns| {
        let modules = format!(r#"{{"shape": "{shape}", "count": {count}, "sources": [{{"pre_rotation": {turns}}}]}}"#);
        Style::from_json(&format!(r#"{{"layers": [{{"modules": {modules}}}]}}"#)).unwrap()
    };
    assert_eq!(style("RIGID", "12.0", "[1.0, -2.0, 0]"), style("rigid", "12", "[1, -2, 0]"));
}
