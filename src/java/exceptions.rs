//! What can be known about exception types from one file and the names in the JDK.

use super::{JavaFile, Method, simple_name};

const UNCHECKED: &str = "\
    RuntimeException Error AssertionError ArithmeticException ArrayIndexOutOfBoundsException ArrayStoreException \
    BufferOverflowException BufferUnderflowException CancellationException ClassCastException CompletionException \
    ConcurrentModificationException DateTimeException DateTimeParseException EmptyStackException \
    IllegalArgumentException IllegalMonitorStateException IllegalStateException IndexOutOfBoundsException \
    MissingResourceException NegativeArraySizeException NoSuchElementException NullPointerException \
    NumberFormatException OutOfMemoryError RejectedExecutionException SecurityException \
    StringIndexOutOfBoundsException UncheckedIOException UnsupportedOperationException";

/// Checked exceptions of the JDK, each with the checked class that it extends.
const CHECKED: [(&str, &str); 24] = [
    ("java.lang.Exception", "Throwable"),
    ("java.lang.InterruptedException", "Exception"),
    ("java.lang.CloneNotSupportedException", "Exception"),
    ("java.lang.ReflectiveOperationException", "Exception"),
    ("java.lang.ClassNotFoundException", "ReflectiveOperationException"),
    ("java.lang.IllegalAccessException", "ReflectiveOperationException"),
    ("java.lang.InstantiationException", "ReflectiveOperationException"),
    ("java.lang.NoSuchFieldException", "ReflectiveOperationException"),
    ("java.lang.NoSuchMethodException", "ReflectiveOperationException"),
    ("java.lang.reflect.InvocationTargetException", "ReflectiveOperationException"),
    ("java.io.IOException", "Exception"),
    ("java.io.EOFException", "IOException"),
    ("java.io.FileNotFoundException", "IOException"),
    ("java.io.UnsupportedEncodingException", "IOException"),
    ("java.net.MalformedURLException", "IOException"),
    ("java.net.UnknownHostException", "IOException"),
    ("java.net.SocketException", "IOException"),
    ("java.net.URISyntaxException", "Exception"),
    ("java.security.GeneralSecurityException", "Exception"),
    ("java.security.NoSuchAlgorithmException", "GeneralSecurityException"),
    ("java.sql.SQLException", "Exception"),
    ("java.text.ParseException", "Exception"),
    ("java.util.concurrent.ExecutionException", "Exception"),
    ("java.util.concurrent.TimeoutException", "Exception"),
];

impl JavaFile {
    /// Whether `name`, which a `throw` lets out of `method`, is unchecked. If the method declares nothing, it must be.
    pub fn is_surely_unchecked(&self, method: &Method, name: &str) -> bool {
        method.throws.is_empty() && self.checked_ancestors(name).is_none() || is_known_unchecked(name)
    }

    /// Whether `name` is a checked exception that `method` cannot throw. A type that cannot be resolved is not.
    pub fn cannot_throw(&self, method: &Method, name: &str) -> bool {
        let Some(ancestors) = self.checked_ancestors(name) else { return false };
        method.throws.iter().all(|declared| {
            let is_unrelated = is_known_unchecked(declared) || self.checked_ancestors(declared).is_some();
            let covers_declared = self.checked_ancestors(declared).is_some_and(|above| above.contains(&ancestors[0]));
            // No class of a project can be a superclass of one in the JDK, but it can be a subclass.
            is_unrelated && !covers_declared && !ancestors.contains(&simple_name(declared))
        })
    }

    /// For a checked exception of the JDK, its name and those of its superclasses.
    fn checked_ancestors(&self, name: &str) -> Option<Vec<&'static str>> {
        let simple = simple_name(name);
        let (qualified, _) = CHECKED.iter().find(|(qualified, _)| simple_name(qualified) == simple)?;
        let package = &qualified[..qualified.len() - simple.len()];
        let resolves = match self.imports.iter().find(|import| simple_name(import) == name) {
            _ if name.contains('.') => name == *qualified,
            _ if self.types.iter().any(|declared| declared.name == name) => false,
            Some(import) => import == qualified,
            // With nothing imported, `IOException` is a leftover: few projects give a class of their own that name.
            None => ["java.lang.", "java.io."].contains(&package) || self.imports.contains(&format!("{package}*")),
        };
        let parent = |name: &&str| CHECKED.iter().find(|(known, _)| simple_name(known) == *name).map(|(_, parent)| *parent);
        resolves.then(|| std::iter::successors(Some(simple_name(qualified)), parent).collect())
    }
}

fn is_known_unchecked(name: &str) -> bool {
    UNCHECKED.split(' ').any(|known| known == simple_name(name))
}
