//! Reading a log by its dates, without being told which column has them or how many windows they allow.

use mdp_core::{Error, ErrorKind, Result};

use crate::logs::cuts::different_times;
use crate::options::PreferenceOptions;
use crate::preferences::entries::Preferences;

/// The most windows in which a warm start replays a log.
const REPLAYED_WINDOWS: usize = 500;
/// The most windows in which a ranking looks for a change.
const SEARCHED_WINDOWS: usize = 64;
/// The most windows that a ranking shows if it is given only `time`.
const SHOWN_WINDOWS: usize = 4;

/// A file of preferences that is read a second time if it turns out to have dates.
pub struct Rereader<'a> {
    read: &'a mut dyn FnMut(&PreferenceOptions) -> Result<Preferences>,
    is_pipe: bool,
    has_read: bool,
}

impl<'a> Rereader<'a> {
    /// `read` reads the file from its start. It is called only once for a pipe.
    pub fn new(
        read: &'a mut dyn FnMut(&PreferenceOptions) -> Result<Preferences>,
        is_pipe: bool,
    ) -> Self {
        Self { read, is_pipe, has_read: false }
    }

    /// The file for a warm start. A log that has dates is cut into many windows.
    pub fn for_warm_start(mut self, options: &PreferenceOptions) -> Result<Preferences> {
        let mut log = self.as_given(options, REPLAYED_WINDOWS)?;
        if options.time.is_some() {
            return Ok(log);
        }
        let otherwise = "the log isn't replayed in order, so all its votes weigh alike";
        Ok(self.by_date(&mut log, options, REPLAYED_WINDOWS, otherwise)?.unwrap_or(log))
    }

    /// The file for a ranking. A log that has dates also has them [in windows](Preferences::by_date).
    pub fn for_ranking(mut self, options: &PreferenceOptions) -> Result<Preferences> {
        let mut log = self.as_given(options, SHOWN_WINDOWS)?;
        if options.time.is_some() && (self.is_pipe || log.windows() >= SEARCHED_WINDOWS) {
            return Ok(log);
        }
        let otherwise = "the log isn't checked for a change of preferences";
        let dated = self.by_date(&mut log, options, SEARCHED_WINDOWS, otherwise)?;
        if let Some(dated) = dated {
            let is_on_columns = |note: &String| note.starts_with("ignored columns");
            log.notes.retain(|note| !is_on_columns(note));
            log.notes.splice(..0, dated.notes.iter().filter(|note| is_on_columns(note)).cloned());
            log.by_date = Some(Box::new(dated));
        }
        Ok(log)
    }

    fn read(&mut self, options: &PreferenceOptions) -> Result<Preferences> {
        if std::mem::replace(&mut self.has_read, true) && self.is_pipe {
            return Err(Error::invalid(
                "a pipe can be read only once, so give `time` and `windows`",
            ));
        }
        (self.read)(options)
    }

    /// The file as `options` say. If they have `time` alone, it gets up to `most` windows.
    fn as_given(&mut self, options: &PreferenceOptions, most: usize) -> Result<Preferences> {
        if options.time.is_some() && options.windows.is_none() {
            self.in_windows(options, most)
        } else {
            self.read(options)
        }
    }

    /// The log in `most` windows, or in one for each of its times if they are fewer.
    fn in_windows(&mut self, options: &PreferenceOptions, most: usize) -> Result<Preferences> {
        self.read(&options.clone().windows(most)).or_else(|error| match different_times(&error) {
            Some(times) => self.read(&options.clone().windows(times)),
            None => Err(error),
        })
    }

    /// The same `log` in up to `most` windows, if it has dates. If they can't be read, a note says what
    /// happens `otherwise`.
    fn by_date(
        &mut self,
        log: &mut Preferences,
        options: &PreferenceOptions,
        most: usize,
        otherwise: &str,
    ) -> Result<Option<Preferences>> {
        let Some(column) = log.dates.clone() else { return Ok(None) };
        match self.in_windows(&options.clone().time(column), most) {
            Err(error) if matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Limit) => {
                log.add_note(format!("{otherwise}: {error}"));
                Ok(None)
            }
            dated => dated.map(Some),
        }
    }
}
