//! The keys that every kind of environment takes.

use mdp_core::{Key, Options, Result, Value};

use crate::catalogue::environment_kind::{EnvironmentKind, Prepared};
use crate::design::section::Request;

pub(super) fn objective_key() -> Key {
    Key::choice(
        "objective",
        &["borda", "condorcet"],
        "What duels are scored against: the best Borda score (the default), or the arm that no other beats.",
    )
}

impl EnvironmentKind {
    /// The shared keys, but for any that this kind reads itself.
    pub(crate) fn shared_keys(&self) -> Vec<Key> {
        let seed = Key::whole(
            "instance_seed",
            0..=(1 << 53) - 1,
            "The seed of the one instance that every run meets.",
        );
        let is_free = |key: &Key| self.keys().iter().all(|own| own.name() != key.name());
        [seed, objective_key()].into_iter().filter(is_free).collect()
    }

    /// Prepares it, and applies the shared keys.
    pub(crate) fn prepare(&self, mut request: Request) -> Result<Prepared> {
        let (shared, given) = (self.shared_keys(), std::mem::take(&mut request.options));
        let (mut fixed_seed, mut is_condorcet, mut own) = (None, false, Options::new());
        for (name, value) in given.iter() {
            match value {
                _ if shared.iter().all(|key| key.name() != name) => {
                    own = own.with(name, value.clone())
                }
                Value::Number(seed) => fixed_seed = Some(*seed as u64),
                objective => is_condorcet = *objective == Value::from("condorcet"),
            }
        }
        let Prepared { defaults, notes, instance } =
            (self.prepare)(&Request { options: own, ..request })?;
        let instance = Box::new(move |seed| {
            let environment = instance(fixed_seed.unwrap_or(seed))?;
            Ok(if is_condorcet {
                Box::new(preference::condorcet(environment)?)
            } else {
                environment
            })
        });
        Ok(Prepared { defaults, notes, instance })
    }
}
