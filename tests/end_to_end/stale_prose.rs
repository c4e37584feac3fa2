//! Prose that a change has made false, and changes that leave it true.

use crate::sandbox::{COMGEN, change, class, run};

/// A comment, the code before and after, and the comment after `apply --reword`.
const OUTDATED: [[&str; 4]; 10] = [
    [
        "Returns the list of names.",
        "List<String> names() { return a; }",
        "Set<String> names() { return a; }",
        "Returns the set of names.",
    ],
    [
        "Waits for {@code MAX_DELAY}.",
        "void pause() { sleep(MAX_DELAY); }",
        "void pause() { sleep(TIMEOUT); }",
        "Waits for {@code TIMEOUT}.",
    ],
    ["Tries up to 3 times.", "void send() { retry(3); }", "void send() { retry(5); }", "Tries up to 5 times."],
    [
        "Returns the age in seconds.",
        "long age() { return d.toSeconds(); }",
        "long age() { return d.toMillis(); }",
        "Returns the age in milliseconds.",
    ],
    [
        "Returns the first item.",
        "Item pick() { return all.getFirst(); }",
        "Item pick() { return all.getLast(); }",
        "Returns the last item.",
    ],
    [
        "Returns the user, or {@code null}.",
        "User find() { return null; }",
        "Optional<User> find() { return none(); }",
        "Returns the user, or {@code Optional.empty()}.",
    ],
    [
        "Returns true if it is open.",
        "boolean usable() { return open; }",
        "boolean usable() { return !open; }",
        "Returns false if it is open.",
    ],
    [
        "Sets it.\n * @param n the size, may be null",
        "void size(Integer n) { a = n; }",
        "void size(Integer n) { a = requireNonNull(n); }",
        "Sets it.\n * @param n the size, must not be null",
    ],
    [
        "Sets it.\n * @throws Error if it is less than zero",
        "void size(int n) { if (n < 0) throw new Error(); }",
        "void size(int n) { if (n <= 0) throw new Error(); }",
        "Sets it.\n * @throws Error if it is less than or equal to zero",
    ],
    [
        "Sets it.\n * @param n the size\n * @throws IllegalStateException if closed",
        "void size(int n) { if (closed) throw new IllegalStateException(); a = n; }",
        "void size(int n) { a = n; }",
        "Sets it.\n * @param n the size",
    ],
];

fn member(doc: &str, code: &str) -> String {
    format!("/**\n * {doc}\n */\n{code}")
}

#[test]
fn an_outdated_phrase_is_a_warning_and_is_reworded_only_when_asked() {
    for [doc, before, after, reworded] in OUTDATED {
        let sandbox = change(&member(doc, before), &member(doc, after));
        let findings = sandbox.findings(&[]);
        assert!(
            findings.len() == 1 && findings[0].starts_with("stale-prose") && findings[0].ends_with("(warning)"),
            "{doc}: {findings:?}"
        );
        assert_eq!((sandbox.apply(&[]).code, sandbox.read("A.java")), (0, class(&member(doc, after))));
        sandbox.apply(&["--reword"]);
        assert_eq!(sandbox.read("A.java"), class(&member(reworded, after)));
        sandbox.assert_clean(&[]);
    }
}

#[test]
fn a_finding_quotes_the_phrase_and_gives_the_evidence_even_without_a_runtime() {
    let [doc, before, after, _] = OUTDATED[5];
    let sandbox = change(&member(doc, before), &member(doc, after));
    let mut command = sandbox.command(COMGEN);
    let checked = run(
        command
            .arg("check")
            .env_remove("ORT_DYLIB_PATH")
            .env("HOME", &sandbox.root)
            .env("XDG_CACHE_HOME", &sandbox.root),
        b"",
    );
    assert!(checked.stdout.contains("says `null`, but the method now returns `Optional`"), "{checked:?}");
    assert!(
        checked.stdout.contains("it could say `Optional.empty()`") && checked.stderr.lines().count() == 1,
        "{checked:?}"
    );
}

#[test]
fn a_refactoring_raises_nothing_and_loads_no_model() {
    let doc =
        "Returns the total price in cents after {@code DISCOUNT}, or null.\n * @throws IllegalStateException if closed";
    let check = "if (closed) throw new IllegalStateException(); if (empty) return null;";
    let before = format!("Long sum() {{ {check} long total = price.cents(); return total - DISCOUNT; }}");
    for after in [
        before.replace("total", "amount"),
        before.replace("{ if", "{ log.debug(\"summing\"); if"),
        before.replace("; ", ";\n    ").replace("long total", "final var total"),
        format!(
            "Long sum() {{ return compute(); }}\nLong compute() {{ {check} long t = price.cents(); return t - DISCOUNT; }}"
        ),
    ] {
        let sandbox = change(&member(doc, &before), &member(doc, &after));
        let checked = run(sandbox.command(COMGEN).arg("check").env("ORT_DYLIB_PATH", "absent.so"), b"");
        assert_eq!(checked.stdout + &checked.stderr, "No findings in 1 Java file.\n", "{after}");
    }
}

#[test]
fn a_method_that_stops_or_starts_working_outdates_its_summary() {
    let working = "void flush() { out.flush(); }";
    for (doc, before, after, fact) in [
        ("Flushes the output.", working, "void flush() { throw new Error(); }", "now only throws `Error`"),
        ("Flushes the output.", working, "void flush() {}", "now does nothing"),
        ("By default, does nothing.", "void flush() {}", working, "no longer does nothing"),
        ("Has no effect.", working, "void flush() {}", "No findings"),
    ] {
        let checked = change(&member(doc, before), &member(doc, after)).comgen(&["check"]);
        assert!(checked.stdout.contains(fact), "{checked:?}");
    }
}

#[test]
fn weak_evidence_is_reported_only_under_a_lower_min_staleness() {
    let doc = "Finds it.\n * @return what was found";
    let sandbox = change(&member(doc, "Item find() { return a; }"), &member(doc, "Entry find() { return a; }"));
    sandbox.assert_clean(&[]);
    sandbox.write(".comgen.yml", "min-staleness: 0");
    assert!(sandbox.comgen(&["check"]).stdout.contains("now returns `Entry`, not `Item`"));
}

#[test]
fn a_change_of_names_and_types_that_keeps_the_prose_true_raises_nothing() {
    for [doc, before, after] in [
        ["Sets it.\n * @param c the char", "void set(char c) { a = c; }", "void set(Character c) { a = c; }"],
        [
            "Adds them.\n * @param all the collection",
            "void add(Collection<A> all) { b(all); }",
            "void add(Iterable<A> all) { b(all); }",
        ],
        ["Gets the field property.", "FieldProperty day() { return a; }", "Property day() { return a; }"],
        ["Starts it.", "void start() { return; }", "void start() {}"],
        ["Makes an ArchiveEntry.", "ArchiveEntry make() { return a; }", "E make() { return a; }"],
        ["Reads it as UTF8.", "void read() { a(Names.UTF8); }", "void read() { a(Names.UTF_8); }"],
        ["Fails when closed.", "void read() { checkClosed(); }", "void read() { checkOpen(); }"],
        ["Throws the failure.", "void close() { throw failure; }", "void close() { throw new Error(failure); }"],
        ["Returns true if it is ready.", "boolean ready() { return true; }", "boolean ready() { return false; }"],
        [
            "Copies it.\n * @param n the size\n * @throws Error if it is negative",
            "void copy(int n) { if (n < 0) throw new Error(); buffer = new int[n]; fill(buffer, n); }",
            "void copy(int n) { Other.copy(n); }",
        ],
    ] {
        change(&member(doc, before), &member(doc, after)).assert_clean(&[]);
    }
}

#[test]
fn a_result_may_narrow_a_parameter_may_widen_and_an_exception_may_give_way_to_its_subclass() {
    let (result, parameter) = ("Finds it.\n * @return the {@code Route}", "Sets it.\n * @param a the {@code Walk}");
    let failure = "Fails.\n * @throws IllegalArgumentException always";
    let throwing = |name| format!("void fail() {{ check(); throw new {name}(); }}");
    for (doc, before, after, is_outdated) in [
        (result, "Route find() { return a; }", "Walk find() { return a; }", false),
        (result, "Route find() { return a; }", "Place find() { return a; }", true),
        (result, "List<Route> find() { return a; }", "ArrayList<Place> find() { return a; }", true),
        ("Returns the collection.", "Collection<A> all() { return a; }", "List<A> all() { return a; }", false),
        ("Returns the list.", "List<A> all() { return a; }", "Collection<A> all() { return a; }", true),
        (parameter, "void set(Walk a) { b = a; }", "void set(Route a) { b = a; }", false),
        (parameter, "void set(Walk a) { b = a; }", "void set(Place a) { b = a; }", true),
        (failure, &throwing("IllegalArgumentException"), &throwing("BadRoute"), false),
        (failure, &throwing("IllegalArgumentException"), &throwing("IllegalStateException"), true),
    ] {
        let sandbox = change(&member(doc, before), &member(doc, after));
        sandbox.write(".comgen.yml", "min-staleness: 0");
        sandbox.write("Route.java", "interface Route {}");
        sandbox.write("Trail.java", "interface Trail extends Route {}");
        sandbox.write("Walk.java", "class Walk implements Trail {}");
        sandbox.write("BadRoute.java", "class BadRoute extends NumberFormatException {}");
        let findings = sandbox.findings(&[]);
        assert_eq!(findings.iter().any(|found| found.starts_with("stale-prose")), is_outdated, "{after}: {findings:?}");
    }
}
