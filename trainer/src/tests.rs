//! Runs the trainer's commands on a small made-up corpus.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use clap::Parser;
use comgen::model::config::{Architecture, Arithmetic, Copying, Encoding};
use comgen::model::search::{Reader, score};
use comgen::model::{Model, ModelSource};
use tch::Device;

use crate::corpus::{self, Split};
use crate::examples::{self, ContextUse, Example};
use crate::export::{self, weights};
use crate::network::parameters::Parameters;
use crate::train::checkpoint::Checkpoint;
use crate::train::mean_loss;
use crate::{Command, eval};

const SHIPPED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../models");
/// A tiny corpus, run and model as format version 1 stored them. They are never written anew.
const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/formats/1");
const TINY: &str = "--from-scratch 1 --width 64 --learning-rate 0.05 --device cpu";

struct Workshop {
    folder: tempfile::TempDir,
    /// libtorch has one random generator, so tests take turns.
    _turn: MutexGuard<'static, ()>,
}

impl Workshop {
    fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let workshop = Self {
            folder: tempfile::tempdir().unwrap(),
            _turn: TURN.lock().unwrap_or_else(|error| error.into_inner()),
        };
        for (project, nouns) in [("a", "order user file"), ("b", "node task order"), ("c", "message key route item")] {
            let folder = workshop.path("sources").join(project);
            std::fs::create_dir_all(&folder).unwrap();
            for noun in nouns.split(' ') {
                let method = |verb: &str| {
                    format!(
                        "/**\n * {verb}s the given {noun}.\n * @param {noun} the {noun} to {verb}\n */\npublic void {verb}(Object {noun}) {{ store.{verb}({noun}); }}\n"
                    )
                };
                let noise = "/** TODO write this later. */ public void later() {}\npublic void bare() {}";
                let source = format!(
                    "public class Store {{\n{}{noise}\n}}",
                    ["add", "remove", "open", "close", "send"].map(method).concat()
                );
                std::fs::write(folder.join(format!("{noun}.java")), source).unwrap();
            }
            std::fs::write(
                folder.join("Made.java"),
                "// DO NOT EDIT\nclass Made { /** Parses the whole input. */ public void parse() {} }",
            )
            .unwrap();
        }
        workshop.run("corpus --sources @sources --out @corpus");
        workshop
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A word that starts with `@` is a path in the workshop.
    fn run(&self, arguments: &str) {
        let words = arguments.split(' ').map(|word| word.strip_prefix('@').map_or(word.into(), |name| self.path(name)));
        Command::try_parse_from([PathBuf::from("run")].into_iter().chain(words)).unwrap().run().unwrap();
    }

    fn checkpoint(&self, run: &str) -> Checkpoint {
        Checkpoint::load(&self.path(run), Device::Cpu).unwrap()
    }

    /// The loss on one of the projects that are trained on.
    fn loss(&self, run: &str) -> f64 {
        let (checkpoint, projects) = (self.checkpoint(run), corpus::read(&self.path("corpus")).unwrap());
        let examples =
            examples::encode(&[&projects[2]], &checkpoint.vocabulary, checkpoint.config.input, ContextUse::Warm)
                .unwrap();
        mean_loss(&checkpoint.state.weights, checkpoint.config.network, &examples.iter().collect::<Vec<_>>()).unwrap()
    }

    /// Compares each sentence's loss in libtorch, from the stored weights, with that in ONNX Runtime.
    fn assert_export_agrees(&self, folder: &Path) {
        let model = Model::open(ModelSource::Folder(folder.to_owned())).unwrap();
        let (config, _, parameters) = weights::read_model(folder).unwrap();
        let project = &corpus::read(&self.path("corpus")).unwrap()[0];
        let examples = examples::encode(&[project], &model.vocabulary, config.input, ContextUse::Warm).unwrap();
        let prose = examples::map_targets(project, ContextUse::Warm, |target| target.prose).unwrap();
        for (arithmetic, tolerance) in [(Arithmetic::Float, 1e-3), (Arithmetic::Int8, 0.1)] {
            let pool = eval::engines(&model, arithmetic).unwrap();
            for (example, prose) in examples.iter().zip(&prose).step_by(4) {
                let scored = pool
                    .with_engine(|engine| score(&mut engine.read(&example.input).unwrap(), &model.vocabulary, prose))
                    .unwrap();
                for (slot, candidate) in example.slots.iter().zip(scored) {
                    let alone = Example { slots: vec![slot.clone()], ..example.clone() };
                    let trained = mean_loss(&parameters, config.network, &[&alone]).unwrap();
                    let exported = -f64::from(candidate.log_probability()) / candidate.pieces.len() as f64;
                    assert!(
                        (trained - exported).abs() < tolerance,
                        "{arithmetic:?}: {trained} in libtorch, {exported} exported"
                    );
                }
            }
        }
    }
}

#[test]
fn the_corpus_is_split_by_project_cleaned_and_deduplicated() {
    let projects = corpus::read(&Workshop::new().path("corpus")).unwrap();
    let described = projects.iter().map(|project| {
        (project.name.as_str(), project.split, project.files.iter().map(|file| file.targets.len()).sum())
    });
    // Both `a` and `b` document orders, and validation keeps them.
    assert_eq!(
        described.collect::<Vec<_>>(),
        [("b", Split::Validation, 15), ("a", Split::Train, 10), ("c", Split::Train, 20)]
    );
}

#[test]
fn a_methods_own_comment_never_reaches_its_input() {
    for project in corpus::read(&Workshop::new().path("corpus")).unwrap() {
        let checks = examples::map_targets(&project, ContextUse::Warm, |target| {
            let shown = target
                .context
                .neighbours
                .iter()
                .chain(&target.context.callee)
                .chain(target.context.tags.iter().map(|(source, _)| source));
            target.context.neighbours.len() > 1 && shown.into_iter().all(|other| other.method.prose != target.prose)
        });
        assert!(checks.unwrap().into_iter().all(|is_sound| is_sound));
    }
}

#[test]
fn an_averaged_export_lies_halfway_between_the_run_and_its_start() {
    let workshop = Workshop::new();
    workshop.run(&format!("train --corpus @corpus --steps 2 --out @first {TINY}"));
    workshop.run("export --run @first --out @start");
    workshop.run("train --corpus @corpus --init @start --steps 10 --learning-rate 0.5 --device cpu --out @second");
    workshop.run("export --run @second --average-with @start --out @mean");
    let [start, mean] = ["start", "mean"].map(|model| weights::read_model(&workshop.path(model)).unwrap().2);
    let end = workshop.checkpoint("second").state.weights;
    let distance = |other: &Parameters| (&mean["pieces"] - &other["pieces"]).norm().double_value(&[]);
    assert!((distance(&start) / distance(&end) - 1.0).abs() < 0.05);

    let args =
        export::Args { run: workshop.path("second"), out: workshop.path("no"), average_with: Some(SHIPPED.into()) };
    assert!(export::run(&args).unwrap_err().to_string().contains("did not start from"));
}

#[test]
fn each_architecture_learns_and_its_export_agrees_with_it() {
    let workshop = Workshop::new();
    let variants = [
        "pa-former",
        "pa-former --copying gate",
        "transformer",
        "transformer --encoding bpe",
        "comformer-single --copying none",
        "comformer-shared",
        "comformer-joint --copying gate",
    ];
    for (run, variant) in variants.iter().enumerate() {
        workshop.run(&format!("train --corpus @corpus --arch {variant} --steps 0 --out @{run} {TINY}"));
        let before = workshop.loss(&run.to_string());
        workshop.run(&format!("train --corpus @corpus --arch {variant} --steps 40 --out @{run} {TINY}"));
        assert!(workshop.loss(&run.to_string()) < 0.6 * before, "{variant}");
        workshop.run(&format!("export --run @{run} --out @model"));
        workshop.assert_export_agrees(&workshop.path("model"));
        workshop.run("eval --model @model --corpus @corpus --methods 3 --dump @dump");
        assert_eq!(std::fs::read_to_string(workshop.path("dump")).unwrap().lines().count(), 3);

        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("Store.java");
        std::fs::write(&file, "public class Store {\n    public void add(Object key) { store.add(key); }\n}\n")
            .unwrap();
        let model = workshop.path("model");
        let apply =
            ["comgen", "apply", "--min-confidence=0", "--model", model.to_str().unwrap(), file.to_str().unwrap()];
        comgen::cli::Cli::parse_from(apply).run(ModelSource::Embedded(&[])).unwrap();
        assert!(std::fs::read_to_string(file).unwrap().contains("@param key "), "{variant}");
    }
}

#[test]
fn the_presets_build_the_papers_networks_from_a_file_of_pairs() {
    let workshop = Workshop::new();
    let pairs = [
        r#"{"code": "int size ( ) { return 12 + \"x\" . length ( ) ; }", "nl": "returns the size */ of it ."}"#,
        r#"{"code": "Pair(int größe) {}", "docstring": "Makes a pair.\n@param größe its size", "repo": "a/b"}"#,
        r#"{"code": "no method", "comment": "Is left out."}"#,
    ];
    std::fs::write(workshop.path("pairs"), pairs.join("\r\n")).unwrap();
    workshop.run("corpus --pairs @pairs --validation-pairs @pairs --out @corpus");
    let projects = corpus::read(&workshop.path("corpus")).unwrap();
    let summaries = examples::map_targets(&projects[1], ContextUse::Cold, |target| target.prose[0].1.clone()).unwrap();
    assert_eq!(summaries, ["returns the size */ of it", "makes a pair"]);

    for (preset, architecture, copying, encoding, beams) in [
        ("pa-former", Architecture::PaFormer, Copying::Gate, Encoding::Words, 4),
        ("comformer", Architecture::ComformerSingle, Copying::None, Encoding::Bpe, 5),
    ] {
        workshop.run(&format!("train --corpus @corpus --preset {preset} --width 64 --device cpu --out @{preset}"));
        let Checkpoint { config, progress, .. } = workshop.checkpoint(preset);
        let network = config.network;
        assert_eq!(
            (network.architecture, network.copying, network.encoder_layers, network.decoder_layers),
            (architecture, copying, 6, 6)
        );
        assert_eq!((config.input.encoding, config.input.context, config.beams), (encoding, false, beams));
        assert_eq!((progress.steps, config.training.examples), (30, 60));
    }

    let Checkpoint { config, vocabulary, .. } = workshop.checkpoint("comformer");
    let examples = examples::encode(&[&projects[1]], &vocabulary, config.input, ContextUse::Cold).unwrap();
    let spelled = |example: &Example| {
        let pieces: Vec<&str> =
            example.input.pieces.iter().map(|&piece| &*vocabulary.pieces()[usize::from(piece)]).collect();
        pieces.join(" ").replace(" ##", "")
    };
    assert_eq!(spelled(&examples[0]), "int size ( ) { return <num_> + <str_> . length ( ) ; }");
    assert_eq!(spelled(&examples[1]), "pair ( int gr Ã¶ ÃŁ e ) { }");
    let prose = "an unseen `maxHTTPSize` (of 12.5%), never_null";
    assert_eq!(vocabulary.decode_prose(&vocabulary.encode_target(prose)), prose);
}

#[test]
fn the_shipped_graphs_agree_with_the_shipped_weights() {
    Workshop::new().assert_export_agrees(Path::new(SHIPPED));
}

#[test]
fn a_resumed_run_ends_where_an_unbroken_one_does() {
    let workshop = Workshop::new();
    workshop.run(&format!("train --corpus @corpus --steps 6 --out @whole {TINY}"));
    workshop.run(&format!("train --corpus @corpus --steps 6 --pause-after 2 --out @parts {TINY}"));
    assert_eq!(workshop.checkpoint("parts").progress.steps, 2);
    workshop.run(&format!("train --corpus @corpus --steps 6 --out @parts {TINY}"));
    assert!(workshop.checkpoint("whole").state.weights == workshop.checkpoint("parts").state.weights);
}

#[test]
fn training_goes_on_from_the_shipped_model() {
    let workshop = Workshop::new();
    let init = format!("--corpus @corpus --init {SHIPPED} --out @run --device cpu");
    workshop.run(&format!("train {init} --steps 0"));
    workshop.run("export --run @run --out @model");
    let (shipped, _, before) = weights::read_model(Path::new(SHIPPED)).unwrap();
    let (_, _, after) = weights::read_model(&workshop.path("model")).unwrap();
    assert!(before.iter().all(|(name, weight)| weight.allclose(&after[name], 1e-5, 1e-7, false)));

    workshop.run(&format!("train {init} --minutes 0.001"));
    assert!(workshop.checkpoint("run").config.training.examples > shipped.training.examples);
}

#[test]
fn a_corpus_a_run_and_a_model_of_version_1_mean_what_they_did() {
    let (workshop, stored) = (Workshop::new(), Path::new(VERSION_1));
    std::fs::copy(stored.join("corpus.zst"), workshop.path("corpus")).unwrap();
    workshop.assert_export_agrees(&stored.join("model"));

    // The loss moves with any change to how a method or its context is encoded.
    let (config, vocabulary, parameters) = weights::read_model(&stored.join("model")).unwrap();
    let projects = corpus::read(&workshop.path("corpus")).unwrap();
    let examples = examples::encode(&[&projects[0]], &vocabulary, config.input, ContextUse::Warm).unwrap();
    let loss = mean_loss(&parameters, config.network, &examples.iter().collect::<Vec<_>>()).unwrap();
    assert!((loss - 7.5508).abs() < 1e-3, "{loss}");

    Checkpoint::load(&stored.join("run"), Device::Cpu).unwrap().save(&workshop.path("run")).unwrap();
    workshop.run("train --corpus @corpus --steps 81 --out @run --device cpu");
    assert_eq!(workshop.checkpoint("run").config.training.examples, config.training.examples + 12);
}

#[test]
fn the_pyramid_barely_disturbs_the_base_weights() {
    let workshop = Workshop::new();
    workshop.run("train --corpus @corpus --steps 0 --out @run --device cpu");
    let with_pyramid = workshop.loss("run");
    let mut checkpoint = workshop.checkpoint("run");
    checkpoint.config.network.architecture = Architecture::Transformer;
    checkpoint.save(&workshop.path("run")).unwrap();
    let without = workshop.loss("run");
    assert!((with_pyramid - without).abs() < 0.05 * without, "{with_pyramid} with the pyramid, {without} without");
}
