use crate::plain_name;

/// A filter on the categories of a source. Names match without their case, spaces and punctuation.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Categories {
    /// If there are any, nothing else is taken.
    pub only: Vec<String>,
    /// These are left out.
    pub without: Vec<String>,
}

impl Categories {
    fn lists(names: &[String], category: &str) -> bool {
        names.iter().any(|name| plain_name(name) == plain_name(category))
    }

    /// Whether a category passes.
    pub fn allow(&self, category: &str) -> bool {
        (self.only.is_empty() || self.ask_for(category)) && !Self::lists(&self.without, category)
    }

    /// Whether a category is asked for by name.
    pub fn ask_for(&self, category: &str) -> bool {
        Self::lists(&self.only, category)
    }

    /// Refuses a name that is not `known`, which would silently filter nothing or everything.
    pub fn check(&self, known: &[String]) -> Result<(), String> {
        let unknown = self.only.iter().chain(&self.without).find(|name| !Self::lists(known, name));
        unknown.map_or(Ok(()), |name| Err(format!("it has no category \"{name}\"; it has {}", known.join(", "))))
    }
}
