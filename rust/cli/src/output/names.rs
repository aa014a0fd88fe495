use std::collections::{HashMap, HashSet};

/// Under the 255 bytes that file systems allow, with room for a number.
const LONGEST_PART: usize = 200;
const DEEPEST: usize = 24;

/// Turns names from a game's files into relative paths that are valid on every system and differ in more than case.
#[derive(Default)]
pub struct SafePaths {
    /// Files and folders, in lower case.
    taken: HashSet<String>,
    /// The path given to each folder that a name has asked for.
    folders: HashMap<String, String>,
    /// The last number given to each path, so that a thousand equal names do not try a million.
    repeats: HashMap<String, usize>,
}

impl SafePaths {
    /// A path of its own for `name`, with `/` between the parts.
    pub fn claim(&mut self, name: &str) -> String {
        let parts = name.splitn(DEEPEST, ['/', '\\']).filter(|part| !part.is_empty());
        let mut parts: Vec<String> = parts.map(safe_part).collect();
        let file = parts.pop().unwrap_or_else(|| "_".into());
        let mut folder = String::new();
        for part in parts {
            let wanted = format!("{folder}{part}").to_lowercase();
            folder = self.folders.get(&wanted).cloned().unwrap_or_else(|| self.free(&folder, &part) + "/");
            self.folders.entry(wanted).or_insert_with(|| folder.clone());
        }
        self.free(&folder, &file)
    }

    fn free(&mut self, folder: &str, part: &str) -> String {
        let (stem, extension) = part.split_at(part.rfind('.').unwrap_or(part.len()));
        let mut path = format!("{folder}{part}");
        let wanted = path.to_lowercase();
        while !self.taken.insert(path.to_lowercase()) {
            let number = self.repeats.entry(wanted.clone()).or_insert(1);
            *number += 1;
            path = format!("{folder}{stem}~{number}{extension}");
        }
        path
    }
}

fn safe_part(part: &str) -> String {
    let is_refused = |letter: char| letter.is_control() || r#"<>:"/\|?*"#.contains(letter);
    let mut safe: String = part.chars().map(|letter| if is_refused(letter) { '_' } else { letter }).collect();
    if safe.len() > LONGEST_PART {
        // The end is kept for its extension.
        let cut = |from: usize| (from..).find(|&at| safe.is_char_boundary(at)).unwrap_or(safe.len());
        safe.replace_range(cut(LONGEST_PART - 40)..cut(safe.len() - 30), "_");
    }
    // Windows drops these, and ".." would climb.
    if safe.ends_with(['.', ' ']) {
        safe = format!("{}_", safe.trim_end_matches(['.', ' ']));
    }
    let stem = safe.split('.').next().unwrap_or_default().trim_end().to_lowercase();
    let is_port = stem.chars().count() == 4
        && (stem.starts_with("com") || stem.starts_with("lpt"))
        && stem.ends_with(char::is_numeric);
    if is_port || ["con", "prn", "aux", "nul"].contains(&stem.as_str()) { format!("_{safe}") } else { safe }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_inside_and_apart() {
        let mut safe = SafePaths::default();
        let cases = [
            ("../../etc/passwd", "_/_/etc/passwd"),
            ("/C:\\a\\b.txt", "C_/a/b.txt"),
            ("c:/A/B.txt", "C_/a/B~2.txt"),
            ("c:/a/b.txt/inner", "C_/a/b~3.txt/inner"),
            ("c:/a", "C_/a~2"),
            ("NUL.dds", "_NUL.dds"),
            ("", "_~2"),
        ];
        assert_eq!(cases.map(|(name, _)| safe.claim(name)), cases.map(|(_, path)| path));
    }

    #[test]
    fn long_names_that_differ_only_in_what_is_cut_keep_their_extension_and_a_file_each() {
        let mut safe = SafePaths::default();
        let [first, second] = ['a', 'b'].map(|letter| safe.claim(&format!("{0}{letter}{0}.pgeo", "桜".repeat(100))));
        assert!(first != second && first.len() < 255 && first.ends_with(".pgeo") && second.ends_with("~2.pgeo"));
    }
}
