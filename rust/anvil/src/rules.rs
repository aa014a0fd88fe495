//! What a level holds but a player does not see. No flag for it is known, so these rules go by name.

use crate::Options;

/// Content that is left out unless asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Optional {
    Missions,
    Helpers,
    Effects,
    Characters,
}

impl Optional {
    /// The name of its collection.
    pub fn name(self) -> &'static str {
        ["Missions", "Helpers", "Effects", "Characters"][self as usize]
    }

    /// The heading under which the report counts it.
    pub fn heading(self) -> &'static str {
        ["Mission objects left out", "Helpers left out", "Effects left out", "Characters left out"][self as usize]
    }

    pub fn is_wanted(self, options: &Options) -> bool {
        [options.missions, options.helpers, options.effects, options.characters][self as usize]
    }
}

/// Whether a cell is a square of the world.
pub fn is_numbered_cell(name: &str) -> bool {
    let digits = name.strip_prefix("Cell").and_then(|rest| rest.strip_suffix("_DataBlock"));
    digits.is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Whether a cell stands from the start, and is not a mission's or an event's. One that a quest unloads does.
pub fn is_world_cell(name: &str, level_has_numbered: bool) -> bool {
    let is_unloaded = name.to_ascii_lowercase().split('_').any(|word| word.starts_with("unload"));
    !level_has_numbered || is_numbered_cell(name) || is_unloaded
}

/// Whether an entity's name tells that something starts there.
pub fn names_a_start(entity: &str) -> bool {
    ["StartPos", "Start_Pos", "FinalPlayerPos", "PlayerRefpos"].iter().any(|part| entity.contains(part))
}

/// Whether a placed mesh is a helper or an effect. One material is enough to decide for the whole mesh.
pub fn classify(entity: &str, mesh: &str, materials: &[&str]) -> Option<Optional> {
    let starts = |name: &str, starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    let is_helper_word = |word: &str| starts(word, &["trig", "deathzone"]) || word == "outofbound";
    let is_helper_material = |name: &&str| {
        name.starts_with("PLH_") || matches!(*name, "Gen_Obj_Skate_blocker_01" | "Gen_Obj_RedSelfElum_Mat")
    };
    let is_effect_material = |name: &&str| {
        starts(
            name,
            &[
                "GFX_Feedback",
                "GFX_Glow_Solarize",
                "GFX_CheckpointSolarize",
                "02_GFX_LightPaint",
                "02B_GFX_LightPPaint",
            ],
        )
    };

    let is_helper = entity.to_ascii_lowercase().split('_').any(is_helper_word)
        || entity.starts_with("FPP_Blocker")
        || starts(mesh, &["Collectible_Blocker", "00_ChangeWorld_Trig"])
        || materials.iter().any(is_helper_material);
    let is_effect = entity.starts_with("GFX_")
        || starts(mesh, &["GFX_", "02B_GFX_LP"])
        || mesh == "RACE_CHECKPOINT"
        || materials.iter().any(is_effect_material);
    is_helper.then_some(Optional::Helpers).or(is_effect.then_some(Optional::Effects))
}

#[cfg(test)]
mod tests {
    use super::Optional::*;
    use super::*;

    #[test]
    fn words_ignore_case_and_whole_names_do_not() {
        let cases = [
            (("01_TRIGGER_Gate", "Box", "Stone"), Some(Helpers)),
            (("Sea_DeathZone02", "Box", "Stone"), Some(Helpers)),
            (("A_OutOfBound_1", "Box", "Stone"), Some(Helpers)),
            (("FPP_Blocker7", "Box", "Stone"), Some(Helpers)),
            (("A", "Collectible_Blocker_2", "Stone"), Some(Helpers)),
            (("A", "00_ChangeWorld_Trig", "Stone"), Some(Helpers)),
            (("A", "Box", "PLH_Grid"), Some(Helpers)),
            (("A", "Box", "Gen_Obj_Skate_blocker_01"), Some(Helpers)),
            (("A", "Box", "Gen_Obj_RedSelfElum_Mat"), Some(Helpers)),
            (("GFX_Smoke", "Box", "Stone"), Some(Effects)),
            (("A", "GFX_Ring", "Stone"), Some(Effects)),
            (("A", "RACE_CHECKPOINT", "Stone"), Some(Effects)),
            (("A", "Box", "GFX_Feedback_Blue"), Some(Effects)),
            (("A", "Box", "GFX_Glow_Solarize"), Some(Effects)),
            (("A", "Box", "GFX_CheckpointSolarize2"), Some(Effects)),
            (("A", "02B_GFX_LP_Arc", "Stone"), Some(Effects)),
            (("A", "Box", "02_GFX_LightPaint_Red"), Some(Effects)),
            (("A", "Box", "02B_GFX_LightPPaint01"), Some(Effects)),
            (("02B_GFX_LP", "02_GFX_Fountain", "02B_GFX_LightPaint"), None),
            (("Outrigger_OutOfBounds", "RACE_CHECKPOINT_Arch", "GFX_Neon"), None),
            (("fpp_blocker", "gfx_Ring", "Gen_Obj_Skate_blocker_012"), None),
        ];
        for ((entity, mesh, material), expected) in cases {
            assert_eq!(classify(entity, mesh, &["Wood", material]), expected, "{entity} {mesh} {material}");
        }
    }

    #[test]
    fn world_cells_are_numbered_or_unloaded_later_unless_none_is_numbered() {
        let world = ["Cell05460_DataBlock", "01_Q01_UnloadMetroStation_DataBlock", "02_unload_DataBlock"];
        let other = ["Cell_DataBlock", "Cellar01_DataBlock", "Cell01", "M01_Cell01_DataBlock", "Q_NoUnload_DataBlock"];
        assert!(world.iter().all(|name| is_world_cell(name, true)));
        assert!(other.iter().all(|name| !is_world_cell(name, true) && is_world_cell(name, false)));
    }

    #[test]
    fn starts_are_named_with_case() {
        let starts = ["CH_GAME_StartPosition", "Train_Start_Pos", "Q1_FinalPlayerPos", "PlayerRefpos_2"];
        assert!(starts.into_iter().all(names_a_start) && !["startpos", "PlayerRefPos"].into_iter().any(names_a_start));
    }
}
