//! Splits code and prose into the words that comgen compares and the model reads.

/// The words, numbers and single other characters of `text`, without its spaces.
/// `parseHTTPHeader2(` gives `parse`, `HTTP`, `Header`, `2` and `(`.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    split_with_spacing(text).map(|(word, _)| word)
}

/// As [`split`], each with whether a space or the start of the text stands before it.
pub fn split_with_spacing(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let trimmed = rest.trim_start();
        let is_spaced = trimmed.len() < rest.len() || rest.len() == text.len();
        let run = |from: usize, belongs: fn(&u8) -> bool| from + trimmed.bytes().skip(from).take_while(belongs).count();
        let length = match trimmed.chars().next()? {
            '0'..='9' => run(0, u8::is_ascii_digit),
            'a'..='z' => run(0, u8::is_ascii_lowercase),
            'A'..='Z' => match run(0, u8::is_ascii_uppercase) {
                1 => run(1, u8::is_ascii_lowercase),
                // The last capital of `HTTPHeader` starts the next word.
                capitals => capitals - usize::from(run(capitals, u8::is_ascii_lowercase) > capitals),
            },
            other => other.len_utf8(),
        };
        let word;
        (word, rest) = trimmed.split_at(length);
        Some((word, is_spaced))
    })
}

/// The words and numbers of `text`, without punctuation.
pub fn alphanumeric(text: &str) -> impl Iterator<Item = &str> {
    split(text).filter(|word| word.starts_with(|c: char| c.is_ascii_alphanumeric()))
}

/// A number that is the same for `Parse`, `parses`, `parsed` and `parsing`.
pub fn stem(word: &str) -> u32 {
    let ends_with = |suffix: &str| {
        word.len() >= suffix.len() + 3
            && word.as_bytes()[word.len() - suffix.len()..].eq_ignore_ascii_case(suffix.as_bytes())
    };
    let keeps_double_s = word.len() >= 4 && word.as_bytes()[word.len() - 2..].eq_ignore_ascii_case(b"ss");
    let suffix =
        ["ies", "ing", "ed", "es", "s", "e", "y"].into_iter().find(|suffix| !keeps_double_s && ends_with(suffix));
    let root = word.bytes().take(word.len() - suffix.map_or(0, str::len));
    // FNV-1a, because the standard hasher may change between releases and the model's input must not.
    root.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte.to_ascii_lowercase())).wrapping_mul(0x0100_0193))
}

/// Whether `word` only holds a sentence together.
pub fn is_filler(word: &str) -> bool {
    const FILLERS: &str = "\
        a an the this that these those given specified provided supplied passed of to in into on at by for from with as \
        and or if is are be been was has have it its which whether will should can may s";
    FILLERS.split(' ').any(|filler| word.eq_ignore_ascii_case(filler))
}

/// The words that mean the opposite of `word`, in any of its forms.
pub fn opposites(word: &str) -> impl Iterator<Item = &'static str> {
    const PAIRS: &str = "\
        min,minimum,smallest,lowest/max,maximum,largest,highest add,append,insert/remove,delete first/last true/false \
        start,begin/end,stop open/close read,reader/write,writer encode/decode encrypt/decrypt enable/disable \
        serialize/deserialize compress/decompress lock/unlock register/unregister,deregister connect/disconnect \
        before/after left/right lower,lowercase/upper,uppercase top/bottom next/previous push/pop increment,increase/decrement,decrease \
        input/output include,inclusive/exclude,exclusive ascending/descending less/greater row/column width/height \
        horizontal/vertical show/hide send/receive import/export acquire/release prefix/suffix leading/trailing \
        positive/negative head/tail commit/rollback undo/redo pause/resume upload/download escape/unescape wrap/unwrap \
        bind/unbind install/uninstall subscribe/unsubscribe load/unload forward/backward floor/ceiling plus/minus \
        succeeds,success/fail,failure";
    let own = stem(word);
    let sides = PAIRS
        .split(' ')
        .filter_map(|pair| pair.split_once('/'))
        .flat_map(|(left, right)| [(left, right), (right, left)]);
    sides
        .filter(move |(side, _)| side.split(',').any(|listed| stem(listed) == own))
        .flat_map(|(_, other)| other.split(','))
}

/// The distinct stems of some text.
#[derive(Clone, Debug, Default)]
pub struct Stems(Vec<u32>);

impl Stems {
    pub fn of<Text: AsRef<str>>(texts: impl IntoIterator<Item = Text>) -> Self {
        let mut stems = Vec::new();
        for text in texts {
            stems.extend(alphanumeric(text.as_ref()).map(stem));
        }
        Self::sorted(stems)
    }

    /// Takes each of `words` whole, without splitting it.
    pub fn of_whole<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        Self::sorted(words.map(stem).collect())
    }

    fn sorted(mut stems: Vec<u32>) -> Self {
        stems.sort_unstable();
        stems.dedup();
        stems.shrink_to_fit();
        Self(stems)
    }

    pub fn contains(&self, word: &str) -> bool {
        self.has(stem(word))
    }

    pub fn has(&self, stem: u32) -> bool {
        self.0.binary_search(&stem).is_ok()
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().copied()
    }

    /// The Jaccard index: 1 for equal sets, 0 for disjoint ones.
    pub fn overlap(&self, other: &Self) -> f32 {
        let (mut ours, mut theirs, mut shared) = (0, 0, 0);
        while let (Some(a), Some(b)) = (self.0.get(ours), other.0.get(theirs)) {
            shared += usize::from(a == b);
            ours += usize::from(a <= b);
            theirs += usize::from(b <= a);
        }
        match self.0.len() + other.0.len() - shared {
            0 => 1.0,
            all => shared as f32 / all as f32,
        }
    }
}
