//! Encodes a method and its context for the network. The trainer calls this too, so the two cannot drift apart.
//!
//! Every id here is part of the model format: changing one needs a new format version and a new model.

use super::config::{Architecture, Encoding, InputFormat};
use super::grammar::{grammar_id, node_id};
use super::vocabulary::{END, LITERAL_PIECES, Piece, Vocabulary};
use crate::context::{Context, Neighbour, Sketch};
use crate::java::{JavaFile, Method, Pyramid, PyramidToken, STATEMENT_KINDS, Token};
use crate::javadoc::Slot;
use crate::words;

const MAX_SIGNATURE_PIECES: usize = 44;
const MAX_TOKEN_PIECES: usize = 10;
const MAX_STATEMENTS: usize = 16;

/// Each position has three features, which are rows of one table: its role, its echo and its closeness.
pub const FEATURE_COUNT: usize = 64;
/// Added to the role of a code token's first sub-token, so that names keep their boundaries.
const TOKEN_START: u8 = 20;
const ECHO_BASE: u8 = 32;
const CLOSENESS_BASE: u8 = 48;

/// What a sub-token is part of.
#[derive(Clone, Copy)]
enum Role {
    ClassName,
    ClassSummary,
    MethodName,
    Signature,
    Body,
    NeighbourName,
    NeighbourParameters,
    FirstSummary,
    LaterSummary,
    NeighbourReturn,
    CalleeName,
    CalleeSummary,
    FieldName,
    FieldSummary,
    TagSubject,
    ParamProse,
    ThrowsProse,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Input {
    /// The finest grain: the sub-tokens of the method and of its context.
    pub pieces: Vec<Piece>,
    pub features: Vec<[u8; 3]>,
    /// The middle grain, over the method only.
    pub tokens: Vec<InputToken>,
    /// The coarsest grain: the kind of each statement.
    pub statements: Vec<u8>,
    /// Sim_SBT, which the BPE encoding has in place of tokens and statements.
    pub nodes: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputToken {
    pub grammar_type: u8,
    pub statement: u8,
    pub pieces: std::ops::Range<u16>,
}

impl Input {
    pub fn encode(
        vocabulary: &Vocabulary,
        format: InputFormat,
        file: &JavaFile,
        method: &Method,
        context: &Context,
    ) -> Self {
        let (class_name, context) =
            if format.context { (file.owner(method).name.as_str(), context) } else { ("", &Context::default()) };
        let sketch = Sketch::of(file, method);
        let mut encoder = Encoder {
            vocabulary,
            code_pieces: format.code_pieces,
            target: &sketch,
            source: context.neighbours.first().copied(),
            input: Self::default(),
        };
        encoder.name(Role::ClassName, class_name, 8);
        encoder.prose(Role::ClassSummary, context.class_summary, 18);
        match format.encoding {
            Encoding::Words => encoder.pyramid(method, &file.pyramid(method)),
            Encoding::Bpe => encoder.code_and_nodes(file, method),
        }
        encoder.context(method, context);
        encoder.input
    }

    /// How many positions `architecture` reads beyond the sub-tokens.
    pub fn upper_length(&self, architecture: Architecture) -> usize {
        match architecture {
            Architecture::PaFormer => self.tokens.len() + self.statements.len(),
            Architecture::Transformer => 0,
            Architecture::ComformerSingle | Architecture::ComformerShared | Architecture::ComformerJoint => {
                self.nodes.len()
            }
        }
    }
}

struct Encoder<'a> {
    vocabulary: &'a Vocabulary,
    code_pieces: usize,
    target: &'a Sketch,
    /// The method that the text being added comes from. For the target's own code, its nearest neighbour.
    source: Option<Neighbour<'a>>,
    input: Input,
}

impl<'a> Encoder<'a> {
    fn context(&mut self, method: &Method, context: &Context<'a>) {
        if !context.note.is_empty() {
            // An author's note is shown as the summary of a twin, which the model has learnt to follow closely.
            self.source = None;
            let start = self.input.features.len();
            self.name(Role::NeighbourName, &method.name, 8);
            self.prose(Role::FirstSummary, &context.note, 36);
            for [_, echo, closeness] in &mut self.input.features[start..] {
                *echo += (*echo - ECHO_BASE) << 2;
                *closeness = CLOSENESS_BASE + 15;
            }
        }
        let mut shown_return = None;
        for (rank, neighbour) in context.neighbours.iter().enumerate() {
            let (sketch, summary) =
                (&neighbour.method.sketch, neighbour.method.get(&Slot::Summary).unwrap_or_default());
            self.source = Some(*neighbour);
            self.name(Role::NeighbourName, &sketch.name, 8);
            if neighbour.similarity > 1.0 && rank < 2 {
                let names: Vec<&str> = sketch.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
                self.name(Role::NeighbourParameters, &names.join(" "), 8);
            }
            self.prose(if rank == 0 { Role::FirstSummary } else { Role::LaterSummary }, summary, [36, 24, 18][rank]);
            let returned = neighbour.method.get(&Slot::Return).filter(|_| method.return_type.is_some());
            if returned.is_some() && returned != shown_return && (rank < 2 || shown_return.is_none()) {
                self.prose(
                    Role::NeighbourReturn,
                    returned.unwrap_or_default(),
                    if shown_return.is_none() { 24 } else { 14 },
                );
                shown_return = returned;
            }
        }
        if let Some(callee) = context.callee {
            self.source = Some(callee);
            self.name(Role::CalleeName, &callee.method.sketch.name, 6);
            self.prose(Role::CalleeSummary, callee.method.get(&Slot::Summary).unwrap_or_default(), 22);
        }
        for (neighbour, (slot, prose)) in &context.tags {
            let (role, subject, limit) = match slot {
                Slot::Throws(name) => (Role::ThrowsProse, crate::java::simple_name(name), 14),
                Slot::Param(name) => (Role::ParamProse, name.as_str(), 22),
                Slot::Summary | Slot::Return => continue,
            };
            self.source = Some(*neighbour);
            self.name(Role::TagSubject, subject, 5);
            self.prose(role, prose, limit);
        }
        self.source = None;
        for (name, summary) in &context.fields {
            self.name(Role::FieldName, name, 5);
            self.prose(Role::FieldSummary, summary, 16);
        }
    }

    /// ComFormer's preprocessing.
    fn code_and_nodes(&mut self, file: &JavaFile, method: &Method) {
        let (vocabulary, [number, string]) = (self.vocabulary, LITERAL_PIECES);
        let mut room = self.code_pieces;
        for token in file.tokens(method).take(room) {
            let pieces: Vec<(Piece, &str)> = match token.kind {
                "string_literal" | "character_literal" => vec![(vocabulary.id(string), "")],
                kind if kind.ends_with("integer_literal") || kind.ends_with("point_literal") => {
                    vec![(vocabulary.id(number), "")]
                }
                _ => self.word_pieces(words::split(&token.text)).take(room).collect(),
            };
            room -= pieces.len();
            self.token(method, &token, pieces);
            if room == 0 {
                break;
            }
        }
        self.input.nodes = file.sim_sbt(method).take(self.code_pieces / 2).map(node_id).collect();
    }

    fn token(&mut self, method: &Method, token: &Token, pieces: Vec<(Piece, &str)>) {
        let role = match &token.range {
            range if *range == method.name_range => Role::MethodName,
            range if range.start < method.signature_end() => Role::Signature,
            _ => Role::Body,
        };
        let start = self.input.pieces.len();
        for (piece, word) in pieces {
            self.push(role, piece, word);
        }
        if let Some([role, ..]) = self.input.features.get_mut(start) {
            *role += TOKEN_START;
        }
    }

    fn pyramid(&mut self, method: &Method, pyramid: &Pyramid) {
        let mut statements = Vec::new();
        for (token, pieces) in self.chosen_tokens(pyramid, method.signature_end()) {
            let start = self.input.pieces.len();
            self.token(method, &token.token, pieces);
            let statement = statements.iter().position(|&known| known == token.statement).unwrap_or_else(|| {
                statements.push(token.statement);
                statements.len() - 1
            });
            self.input.tokens.push(InputToken {
                grammar_type: grammar_id(token.grammar_type),
                statement: statement.min(MAX_STATEMENTS - 1) as u8,
                pieces: start as u16..self.input.pieces.len() as u16,
            });
        }
        let kind = |&statement: &usize| STATEMENT_KINDS.iter().position(|&kind| kind == pyramid.statements[statement]);
        self.input.statements = statements.iter().take(MAX_STATEMENTS).map(|s| kind(s).unwrap_or(0) as u8).collect();
    }

    /// The tokens that fit, in source order: the signature, then the start of each `return` and `throw`, then the rest.
    fn chosen_tokens<'p>(
        &self,
        pyramid: &'p Pyramid,
        body_start: usize,
    ) -> Vec<(&'p PyramidToken<'p>, Vec<(Piece, &'p str)>)> {
        let mut seen_in_statement = vec![0; pyramid.statements.len()];
        let mut ranked: Vec<(u8, &PyramidToken)> = Vec::new();
        for token in pyramid.tokens.iter().filter(|token| is_informative(token, body_start)) {
            seen_in_statement[token.statement] += 1;
            let is_exit = matches!(pyramid.statements[token.statement], "return_statement" | "throw_statement");
            let rank = if token.token.range.start < body_start {
                0
            } else {
                2 - u8::from(is_exit && seen_in_statement[token.statement] <= 5)
            };
            ranked.push((rank, token));
        }
        ranked.sort_by_key(|&(rank, _)| rank);

        let (mut chosen, mut used, mut full_rank) = (Vec::new(), 0, None);
        let mut limit = MAX_SIGNATURE_PIECES;
        let mut current_rank = 0;
        for (rank, token) in ranked {
            if rank != current_rank {
                // Exits may take half of what the signature left, so that the start of the body is still read.
                limit = if rank == 1 { (used + self.code_pieces) / 2 } else { self.code_pieces };
                current_rank = rank;
            }
            if full_rank == Some(rank) {
                continue;
            }
            let text = &token.token.text;
            let has_words = words::alphanumeric(text).next().is_some();
            let split = words::split(text).filter(|word| !has_words || word.starts_with(char::is_alphanumeric));
            let pieces: Vec<_> = self.word_pieces(split).take(MAX_TOKEN_PIECES).collect();
            if used + pieces.len() > limit {
                full_rank = Some(rank);
            } else if !pieces.is_empty() {
                used += pieces.len();
                chosen.push((token, pieces));
            }
        }
        chosen.sort_by_key(|(token, _)| token.token.range.start);
        chosen
    }

    fn word_pieces<'w, Words: Iterator<Item = &'w str>>(
        &self,
        words: Words,
    ) -> impl Iterator<Item = (Piece, &'w str)> + use<'a, 'w, Words> {
        let vocabulary = self.vocabulary;
        words.flat_map(|word| vocabulary.encode_word(word).into_iter().map(move |piece| (piece, word)))
    }

    fn name(&mut self, role: Role, name: &str, limit: usize) {
        for (piece, word) in self.word_pieces(words::alphanumeric(name)).take(limit) {
            self.push(role, piece, word);
        }
    }

    fn prose(&mut self, role: Role, prose: &str, limit: usize) {
        let ending = (!prose.is_empty()).then_some((END, ""));
        for (piece, word) in self.vocabulary.encode_prose(prose).into_iter().chain(ending).take(limit) {
            self.push(role, piece, word);
        }
    }

    /// The echo says where else a word occurs. A word of a neighbour's sentence that is in the neighbour's code and
    /// not in the target's is the one to replace: `minimum` in the summary of `min`, when writing about `max`.
    fn push(&mut self, role: Role, piece: Piece, word: &str) {
        let echo = |sketch: &Sketch| {
            u8::from(sketch.name_stems.contains(word)) + 2 * u8::from(sketch.code_stems.contains(word))
        };
        let theirs = self.source.map_or(0, |source| echo(&source.method.sketch));
        let closeness = self
            .source
            .map_or(0, |source| 1 + ((source.similarity / 0.36) as u8).min(6) + 8 * u8::from(source.in_same_file));
        self.input.pieces.push(piece);
        self.input.features.push([role as u8, ECHO_BASE + echo(self.target) + 4 * theirs, CLOSENESS_BASE + closeness]);
    }
}

/// Leaves out the tokens that the grammar types and statements already imply.
fn is_informative(token: &PyramidToken, body_start: usize) -> bool {
    match token.token.kind {
        _ if token.in_annotation => false,
        ";" | "{" | "}" | ")" | "]" | "." | "final" | "public" | "synchronized" => false,
        "," | "(" => token.token.range.start < body_start,
        _ => true,
    }
}
