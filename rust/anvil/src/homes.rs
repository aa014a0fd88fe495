//! Where the game is installed when no store keeps it.

use std::env;
use std::path::PathBuf;

use trackside_scene::{Claim, Install, Reader, StoreLibrary, installs_by_title};

use crate::{Anvil, GAME};

const PUBLISHER: &str = "Ubisoft";

/// The installs that the registry names, and those in the stores' libraries and in Ubisoft's folders.
pub fn installs(stores: &[StoreLibrary]) -> Vec<Install> {
    let wine = env::var_os("WINEPREFIX").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".wine")));
    let bottled =
        wine.iter().flat_map(|wine| ["Program Files (x86)", "Program Files"].map(|own| wine.join("drive_c").join(own)));
    let native = ["ProgramFiles(x86)", "ProgramFiles"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    search(stores, native.chain(bottled), registered())
}

fn search(stores: &[StoreLibrary], programs: impl Iterator<Item = PathBuf>, registered: Vec<PathBuf>) -> Vec<Install> {
    let own = programs.map(|folder| folder.join(PUBLISHER));
    let own = own.flat_map(|folder| [folder.join("Ubisoft Game Launcher").join("games"), folder]);
    let libraries = stores.iter().cloned().chain(own.map(|folder| StoreLibrary { store: PUBLISHER, folder }));
    let mut found = installs_by_title(&Anvil, &Vec::from_iter(libraries));
    // An uninstall may leave the key behind.
    let registered = registered.into_iter().filter(|path| Anvil.recognise(path) == Claim::Yes);
    found.extend(registered.map(|path| Install { game: GAME, store: PUBLISHER, path, tracks: Vec::new() }));
    found
}

/// The game is 32-bit, so 64-bit Windows keeps its key under `WOW6432Node`.
#[cfg(windows)]
fn registered() -> Vec<PathBuf> {
    let machine = winreg::RegKey::predef(winreg::enums::HKEY_LOCAL_MACHINE);
    let folder = |software: &str| {
        let key = machine.open_subkey(format!(r"{software}\{PUBLISHER}\{GAME}")).ok()?;
        key.get_value::<String, _>("InstallDir").ok().map(PathBuf::from)
    };
    [r"SOFTWARE\WOW6432Node", "SOFTWARE"].into_iter().filter_map(folder).collect()
}

#[cfg(not(windows))]
fn registered() -> Vec<PathBuf> {
    Vec::new()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_game_is_found_in_a_store_in_ubisofts_folders_and_where_the_registry_says() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |name: &str| scratch.path().join(name);
        let titled = ["common", "Programs/Ubisoft/Ubisoft Game Launcher/games", "Programs/Ubisoft"];
        let games = [&titled.map(|folder| at(folder).join(GAME))[..], &[at("Skating")]].concat();
        for game in &games {
            std::fs::create_dir_all(game).unwrap();
            std::fs::write(game.join("DataPC.forge"), b"").unwrap();
        }
        let steam = [StoreLibrary { store: "Steam", folder: at("common") }];
        let found = search(&steam, [at("Programs")].into_iter(), vec![at("Skating"), at("Uninstalled")]);
        assert_eq!(Vec::from_iter(found.iter().map(|own| own.store)), ["Steam", "Ubisoft", "Ubisoft", "Ubisoft"]);
        assert_eq!(Vec::from_iter(found.into_iter().map(|own| own.path)), games);
    }
}
