//! Reading an experiment's TOML. Every error names its line.

use std::collections::BTreeMap;
use std::path::Path;

use mdp_core::support::unknown_name;
use mdp_core::{Error, Key, LearnerKind, Result, Value, ensure, limits};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::design::{Design, EnvironmentDesign, Grid, LearnerDesign, MOST_RUNS, REVISION, Scalar};
use crate::input::{Input, Inputs};
use crate::{Catalogue, EnvironmentKind, files};

const DEFAULT_SEEDS: u64 = 8;

type Item<'a> = Spanned<DeValue<'a>>;

/// An experiment as it was written. The inputs aren't read, or hashed, yet.
pub(crate) struct Parsed {
    pub(crate) design: Design,
    pub(crate) inputs: Inputs,
    pub(crate) environment: EnvironmentKind,
    pub(crate) learners: Vec<LearnerKind>,
}

pub(crate) fn episodes_key() -> Key {
    Key::whole("episodes", 1..=limits::EPISODES, "T: the episodes in a run.")
}

pub(crate) fn seeds_key() -> Key {
    Key::whole("seeds", 1..=MOST_RUNS as u64, "How many seeds to run, from 0, or a list of them.")
}

/// Parses `text`, whose paths are relative to `folder`.
pub(crate) fn parse(text: &str, folder: &Path, catalogue: &Catalogue) -> Result<Parsed> {
    let root =
        DeTable::parse(text).map_err(|error| Error::invalid(error.to_string().trim_end()))?;
    let (parser, root) = (Parser { text, folder, catalogue }, root.get_ref());
    parser.check_names(root, &["episodes", "seeds", "environment", "learner"])?;
    let get = |name: &str, example: &str| {
        root.get(name)
            .ok_or_else(|| Error::invalid(format!("the experiment has no `{name}`; add {example}")))
    };
    let episodes = parser.values(
        get("episodes", "a line such as `episodes = 100_000` at its top")?,
        &episodes_key(),
    )?;
    let (environment, mut options, inputs) =
        parser.environment(get("environment", "an [environment] with a `kind`")?)?;
    options.insert("episodes".to_owned(), episodes);
    let seeds = root
        .get("seeds")
        .map_or_else(|| Ok((0..DEFAULT_SEEDS).collect()), |item| parser.seeds(item))?;
    let (designs, learners) = parser.learners(get("learner", "a [[learner]] with a `kind`")?)?;
    let design =
        EnvironmentDesign { kind: environment.name().to_owned(), options, inputs: BTreeMap::new() };
    Ok(Parsed {
        design: Design { revision: REVISION, environment: design, learners: designs, seeds },
        inputs,
        environment,
        learners,
    })
}

struct Parser<'a> {
    text: &'a str,
    folder: &'a Path,
    catalogue: &'a Catalogue,
}

impl Parser<'_> {
    fn line<T>(&self, item: &Spanned<T>) -> String {
        format!(
            "line {}",
            1 + self.text.bytes().take(item.span().start).filter(|&byte| byte == b'\n').count()
        )
    }

    /// Does `work`, and puts the line of `item` in front of its error.
    fn at<T, U>(&self, item: &Spanned<U>, work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().map_err(|error| error.at(self.line(item)))
    }

    fn check_names(&self, table: &DeTable, known: &[&str]) -> Result<()> {
        let Some(name) = table
            .keys()
            .filter(|name| !known.contains(&name.get_ref().as_ref()))
            .min_by_key(|name| name.span().start)
        else {
            return Ok(());
        };
        self.at(name, || match name.get_ref().as_ref() {
            top @ ("episodes" | "seeds") => Err(Error::invalid(format!(
                "`{top}` belongs at the top of the file, before any [section]"
            ))),
            other => Err(unknown_name("key", other, known)),
        })
    }

    fn table<'t>(&self, item: &'t Item<'t>, header: &str) -> Result<&'t DeTable<'t>> {
        self.at(item, || {
            item.get_ref()
                .as_table()
                .ok_or_else(|| Error::invalid(format!("this must be a section, written {header}")))
        })
    }

    /// The sections of a `[[header]]`. A lone `[header]` is one of them.
    fn sections<'t>(item: &'t Item<'t>) -> &'t [Item<'t>] {
        item.get_ref().as_array().map_or(std::slice::from_ref(item), |array| array)
    }

    fn text<'t>(&self, item: &'t Item<'t>, name: &str) -> Result<&'t str> {
        self.at(item, || {
            item.get_ref()
                .as_str()
                .ok_or_else(|| Error::invalid(format!("`{name}` must be text, in quotes")))
        })
    }

    fn value(&self, item: &Item, key: &Key) -> Result<Scalar> {
        let value = match item.get_ref() {
            DeValue::String(text) => Some(text.as_ref().into()),
            // A state or a column may be called 0.
            DeValue::Integer(number) if key.is_text() => Some(number.to_string().as_str().into()),
            DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
                .ok()
                .map(|number| Value::Number(number as f64)),
            DeValue::Float(number) => number.as_str().parse().ok().map(Value::Number),
            _ => None,
        };
        self.at(item, || {
            let written = self.text.get(item.span()).unwrap_or_default();
            let value = value.ok_or_else(|| {
                Error::invalid(format!(
                    "`{}` is {written}, but must be {}",
                    key.name(),
                    key.allowed()
                ))
            })?;
            key.check(&value).map(|()| Scalar(value))
        })
    }

    /// One value, or a list of them to sweep.
    fn values(&self, item: &Item, key: &Key) -> Result<Vec<Scalar>> {
        let values: Vec<Scalar> =
            Self::sections(item).iter().map(|item| self.value(item, key)).collect::<Result<_>>()?;
        self.at(item, || {
            ensure!(
                !values.is_empty(),
                "`{}` is an empty list; give it at least one value",
                key.name()
            );
            let mut seen = std::collections::BTreeSet::new();
            for Scalar(value) in &values {
                ensure!(seen.insert(value.to_string()), "`{}` lists {value} twice", key.name());
            }
            Ok(values)
        })
    }

    /// The options of `table` that are `keys`, leaving out the `others` that its caller reads.
    fn grid(&self, table: &DeTable, keys: &[Key], others: &[&str]) -> Result<Grid> {
        self.check_names(
            table,
            &keys.iter().map(Key::name).chain(others.iter().copied()).collect::<Vec<_>>(),
        )?;
        let given = keys
            .iter()
            .filter(|key| !others.contains(&key.name()))
            .filter_map(|key| Some((key, table.get(key.name())?)));
        given.map(|(key, item)| Ok((key.name().to_owned(), self.values(item, key)?))).collect()
    }

    fn kind<'t, K>(
        &self,
        section: &'t Item<'t>,
        header: &str,
        find: impl FnOnce(&str) -> Result<K>,
    ) -> Result<(&'t DeTable<'t>, K)> {
        let table = self.table(section, header)?;
        let item = self.at(section, || {
            table.get("kind").ok_or_else(|| Error::invalid(format!("{header} needs a `kind`")))
        })?;
        let name = self.text(item, "kind")?;
        Ok((table, self.at(item, || find(name))?))
    }

    fn seeds(&self, item: &Item) -> Result<Vec<u64>> {
        let whole =
            |Scalar(value)| if let Value::Number(number) = value { number as u64 } else { 0 };
        if !item.get_ref().is_array() {
            return Ok((0..whole(self.value(item, &seeds_key())?)).collect());
        }
        let mut seeds: Vec<u64> = self
            .values(item, &Key::whole("seeds", 0..=(1 << 53) - 1, ""))?
            .into_iter()
            .map(whole)
            .collect();
        seeds.sort_unstable();
        Ok(seeds)
    }

    fn learners(&self, item: &Item) -> Result<(Vec<LearnerDesign>, Vec<LearnerKind>)> {
        let (mut designs, mut kinds): (Vec<LearnerDesign>, _) = (Vec::new(), Vec::new());
        for section in Self::sections(item) {
            let (table, kind) =
                self.kind(section, "[[learner]]", |name| self.catalogue.learner(name))?;
            let name = table.get("name").map_or(Ok(kind.name()), |item| self.text(item, "name"))?;
            self.at(section, || {
                ensure!(
                    !name.trim().is_empty() && !name.contains(char::is_control),
                    "a learner's `name` must be one line of text, but is {name:?}"
                );
                ensure!(
                    designs.iter().all(|other| other.name != name),
                    "two learners are called `{name}`; give one its own `name`"
                );
                Ok(())
            })?;
            let options = self.grid(table, kind.keys(), &["kind", "name"])?;
            designs.push(LearnerDesign {
                name: name.to_owned(),
                kind: kind.name().to_owned(),
                options,
                exponent: kind.exponent(),
            });
            kinds.push(kind.clone());
        }
        Ok((designs, kinds))
    }

    fn environment(&self, item: &Item) -> Result<(EnvironmentKind, Grid, Inputs)> {
        let (table, kind) =
            self.kind(item, "[environment]", |name| self.catalogue.environment(name))?;
        let mut inputs = Inputs::new();
        if kind.name() != files::NAME {
            return Ok((kind.clone(), self.grid(table, kind.keys(), &["kind"])?, inputs));
        }
        let starts = table.get("start").and_then(|item| item.get_ref().as_table());
        let others =
            if starts.is_some() { &["kind", "world", "start"][..] } else { &["kind", "world"] };
        let mut grid = self.grid(table, kind.keys(), others)?;
        for (state, item) in starts.into_iter().flatten() {
            let key = Key::number(&format!("start.{}", state.get_ref()), 0.0..=1.0, "");
            grid.insert(key.name().to_owned(), self.values(item, &key)?);
        }
        for (section, number) in table.get("world").map_or(&[][..], Self::sections).iter().zip(1..)
        {
            let (options, files) = self.world(section)?;
            grid.extend(
                options
                    .into_iter()
                    .map(|(name, values)| (format!("world.{number}.{name}"), values)),
            );
            inputs.extend(
                files.into_iter().map(|(name, input)| (format!("world.{number}.{name}"), input)),
            );
        }
        Ok((kind.clone(), grid, inputs))
    }

    fn world(&self, section: &Item) -> Result<(Grid, Inputs)> {
        let table = self.table(section, "[[environment.world]]")?;
        let mut grid = self.grid(table, &files::world_keys(), &files::INPUT_KEYS)?;
        // A list of two score columns is one value, not a sweep.
        if let Some(scores) = grid.get_mut("scores").filter(|scores| scores.len() == 2) {
            *scores = vec![Scalar(format!("{},{}", scores[0].0, scores[1].0).as_str().into())];
        }
        let given = files::INPUT_KEYS.into_iter().filter_map(|name| Some((name, table.get(name)?)));
        let inputs: Inputs = given
            .map(|(name, item)| Ok((name.to_owned(), self.input(item, name)?)))
            .collect::<Result<_>>()?;
        if inputs.is_empty() {
            return Err(
                Error::invalid("a world needs `mdp`, `preferences` or both").at(self.line(section))
            );
        }
        Ok((grid, inputs))
    }

    fn input(&self, item: &Item, name: &str) -> Result<Input> {
        let Some(table) = item.get_ref().as_table() else {
            return Ok(Input::File(self.folder.join(self.text(item, name)?)));
        };
        self.check_names(table, &["text"])?;
        let text = self.text(table.get("text").unwrap_or(item), name)?.to_owned();
        Ok(Input::Text {
            text,
            place: format!("the `{name}` text that starts at {}", self.line(item)),
        })
    }
}
