//! Finding the folders in which Steam and the Xbox app keep their games.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use trackside_scene::StoreLibrary;
use trackside_scene::disk::children;

/// Those in the usual places, and those that they list.
pub fn libraries() -> Vec<StoreLibrary> {
    let located = steamlocate::locate_all().unwrap_or_default();
    let mut steam_roots = Vec::from_iter(located.iter().map(|steam| steam.path().to_path_buf()));
    let program_folders = ["ProgramFiles(x86)", "ProgramFiles"].into_iter().filter_map(env::var_os);
    steam_roots.extend(program_folders.map(|folder| Path::new(&folder).join("Steam")));
    steam_roots.extend(env::home_dir().iter().flat_map(|home| steam_roots_in(home)));
    let drives = ('C'..='Z').filter(|_| cfg!(windows)).map(|letter| PathBuf::from(format!("{letter}:\\")));
    search(steam_roots, &drives.filter(|drive| drive.is_dir()).collect::<Vec<_>>())
}

/// The roots that steamlocate can miss.
fn steam_roots_in(home: &Path) -> Vec<PathBuf> {
    // Games without a macOS edition live in the bottles of CrossOver.
    let bottles = children(&home.join("Library/Application Support/CrossOver/Bottles"));
    let bottled = bottles.iter().map(|bottle| bottle.join("drive_c/Program Files (x86)/Steam"));
    // Steam stays in its default folder even if XDG_DATA_HOME is set later.
    bottled.chain([home.join(".local/share/Steam")]).collect()
}

fn search(mut steam_roots: Vec<PathBuf>, drives: &[PathBuf]) -> Vec<StoreLibrary> {
    steam_roots.extend(drives.iter().flat_map(|drive| ["Steam", "SteamLibrary"].map(|name| drive.join(name))));
    let libraries = steam_roots.iter().flat_map(|root| steam_libraries(root));
    let steam = libraries.map(|library| ("Steam", library.join("steamapps").join("common")));
    let xbox = drives.iter().flat_map(|drive| xbox_libraries(drive)).map(|library| ("Xbox", library));
    steam.chain(xbox).map(|(store, folder)| StoreLibrary { store, folder }).collect()
}

/// A root is itself a library, and lists the others in two files, of which steamlocate would read only the first.
fn steam_libraries(root: &Path) -> Vec<PathBuf> {
    let listed_in = |folder: &str| {
        let bytes = fs::read(root.join(folder).join("libraryfolders.vdf")).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let list = keyvalues_parser::parse(&text).ok()?.value;
        let entries = list.get_obj()?.values().flatten();
        let paths = entries.filter_map(|entry| entry.get_obj()?.get("path")?.first()?.get_str());
        Some(Vec::from_iter(paths.map(PathBuf::from)))
    };
    let listed = ["steamapps", "config"].into_iter().filter_map(listed_in).flatten();
    [root.to_path_buf()].into_iter().chain(listed).collect()
}

/// A drive's `.GamingRoot` names the folders that the user chose: `RGBX`, a count, and UTF-16 names ended by zeros.
fn xbox_libraries(drive: &Path) -> Vec<PathBuf> {
    let marker = fs::read(drive.join(".GamingRoot")).unwrap_or_default();
    let names = marker.strip_prefix(b"RGBX").and_then(|rest| rest.get(4..)).unwrap_or_default();
    let units: Vec<u16> = names.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit)).collect();
    let chosen = units.split(|&unit| unit == 0).filter(|name| !name.is_empty()).map(String::from_utf16_lossy);
    chosen.chain(["XboxGames".into()]).map(|name| drive.join(name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(path: &Path, bytes: &[u8]) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    #[test]
    fn games_are_found_in_listed_libraries_and_on_drives_and_each_only_once() {
        let scratch = tempfile::tempdir().unwrap();
        let [home, library, drive] = ["home", "more games", "drive"].map(|name| scratch.path().join(name));
        let steam = library.join("steamapps/common/ForzaHorizon6");
        let [usual, chosen] = ["XboxGames", "Spiele für mich"].map(|name| drive.join(name).join("Forza Horizon 6"));
        for game in [steam.clone(), usual.join("Content"), chosen.join("Content")] {
            write(&game.join("media/Tracks/Brio/GeoChunk0.minizip"), b"");
        }
        // What an uninstall leaves behind is no install.
        write(&home.join(".local/share/Steam/steamapps/common/ForzaHorizon6/notes.txt"), b"");
        let escaped = library.display().to_string().replace('\\', r"\\");
        let list =
            format!("\"libraryfolders\"\r\n{{\r\n\t\"1\"\r\n\t{{\r\n\t\t\"path\"\t\t\"{escaped}\"\r\n\t}}\r\n}}");
        write(&home.join(".local/share/Steam/steamapps/libraryfolders.vdf"), list.as_bytes());
        write(&home.join("Library/Application Support/CrossOver/Bottles/Games/drive_c/Program Files (x86)/Steam/config/libraryfolders.vdf"), list.as_bytes());
        let name = "Spiele für mich\0".encode_utf16().flat_map(u16::to_le_bytes);
        write(&drive.join(".GamingRoot"), &b"RGBX\x01\0\0\0".iter().copied().chain(name).collect::<Vec<_>>());

        let found = crate::installs_in(&search(steam_roots_in(&home), &[drive]));
        let found: Vec<_> = found
            .into_iter()
            .filter(|install| install.path.starts_with(scratch.path()))
            .map(|install| (install.store, install.path))
            .collect();
        assert_eq!(found, [("Steam", steam), ("Xbox", chosen), ("Xbox", usual)]);
    }
}
