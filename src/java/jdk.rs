//! What comgen knows of the JDK's types, whose source is not in a project.

use super::simple_name;

/// Each line is a class, then the exceptions that extend it. A package holds until the next one is named.
const EXCEPTIONS: &str = "\
Throwable java.lang. Exception Error
Object java.lang. Throwable
Error java.lang. AssertionError LinkageError OutOfMemoryError StackOverflowError InternalError
Exception java.lang. RuntimeException InterruptedException CloneNotSupportedException ReflectiveOperationException \
 java.io. IOException java.net. URISyntaxException java.security. GeneralSecurityException java.sql. SQLException \
 java.text. ParseException java.util.concurrent. ExecutionException TimeoutException
ReflectiveOperationException java.lang. ClassNotFoundException IllegalAccessException InstantiationException \
 NoSuchFieldException NoSuchMethodException java.lang.reflect. InvocationTargetException
IOException java.io. EOFException FileNotFoundException InterruptedIOException UnsupportedEncodingException \
 java.net. MalformedURLException SocketException UnknownHostException
GeneralSecurityException java.security. NoSuchAlgorithmException
RuntimeException java.lang. ArithmeticException ArrayStoreException ClassCastException IllegalArgumentException \
 IllegalMonitorStateException IllegalStateException IndexOutOfBoundsException NegativeArraySizeException \
 NullPointerException SecurityException UnsupportedOperationException java.io. UncheckedIOException \
 java.nio. BufferOverflowException BufferUnderflowException java.time. DateTimeException \
 java.util. ConcurrentModificationException EmptyStackException MissingResourceException NoSuchElementException \
 java.util.concurrent. CompletionException RejectedExecutionException
IllegalArgumentException java.lang. NumberFormatException
IndexOutOfBoundsException java.lang. ArrayIndexOutOfBoundsException StringIndexOutOfBoundsException";

/// Each line is some types, a colon, and methods that each of them has. `_` stands for any parameter type.
const METHODS: &str = "\
java.lang.Object: toString() hashCode() equals(Object) clone() finalize()
java.lang.Runnable java.lang.Thread java.util.TimerTask: run()
java.lang.AutoCloseable java.io.Closeable: close()
java.io.Flushable: flush()
java.lang.Comparable: compareTo(_)
java.util.Comparator: compare(_,_)
java.lang.Iterable: iterator() spliterator() forEach(Consumer)
java.util.Iterator java.util.ListIterator: hasNext() next() remove()
java.util.Enumeration: hasMoreElements() nextElement()
java.util.concurrent.Callable: call()
java.util.concurrent.Executor: execute(Runnable)
java.util.concurrent.ThreadFactory: newThread(Runnable)
java.util.function.Supplier: get()
java.util.function.Consumer: accept(_)
java.util.function.Function java.util.function.UnaryOperator: apply(_)
java.util.function.Predicate: test(_)
java.lang.CharSequence: length() charAt(int) subSequence(int,int)
java.lang.Number: intValue() longValue() floatValue() doubleValue()
java.lang.Throwable java.lang.Exception java.lang.RuntimeException: getMessage() getCause() printStackTrace() \
 printStackTrace(_) fillInStackTrace()
java.lang.reflect.InvocationHandler: invoke(Object,Method,Object[])
java.io.Externalizable: readExternal(ObjectInput) writeExternal(ObjectOutput)
java.io.InputStream java.io.FilterInputStream java.io.Reader: read() read(_) read(_,int,int) skip(long) available() \
 close() mark(int) reset() markSupported()
java.io.OutputStream java.io.FilterOutputStream java.io.Writer: write(_) write(_,int,int) flush() close()
java.util.Collection java.util.List java.util.Set java.util.AbstractCollection java.util.AbstractList \
 java.util.AbstractSet: size() isEmpty() contains(Object) iterator() toArray() toArray(_) add(_) remove(Object) \
 containsAll(Collection) addAll(Collection) removeAll(Collection) retainAll(Collection) clear()
java.util.List java.util.AbstractList: get(int) set(int,_) add(int,_) remove(int) addAll(int,Collection) \
 indexOf(Object) lastIndexOf(Object) listIterator() listIterator(int) subList(int,int)
java.util.Map java.util.AbstractMap: size() isEmpty() containsKey(Object) containsValue(Object) get(Object) put(_,_) \
 remove(Object) putAll(Map) clear() keySet() values() entrySet()
java.awt.event.ActionListener javax.swing.AbstractAction: actionPerformed(ActionEvent)";

/// Each is a type, and how the names of its subtypes end.
const SUPERTYPES: [(&str, &[&str]); 10] = [
    ("Object", &[""]),
    ("Throwable", &["Exception", "Error"]),
    ("Exception", &["Exception"]),
    ("CharSequence", &["String", "StringBuilder", "StringBuffer"]),
    ("Iterable", &["Collection", "List", "Set", "Queue", "Deque"]),
    ("Collection", &["List", "Set", "Queue", "Deque"]),
    ("List", &["List"]),
    ("Set", &["HashSet", "TreeSet", "SortedSet", "NavigableSet", "EnumSet", "ImmutableSet"]),
    ("Map", &["Map"]),
    ("Number", &["Byte", "Short", "Integer", "Long", "Float", "Double", "Decimal"]),
];

pub fn is_known(qualified: &str) -> bool {
    superclass(qualified).is_some() || methods(qualified).next().is_some()
}

/// Whether a type of that simple name is in `java.lang` or `java.io`, as far as comgen knows them.
pub fn has_type_named(name: &str) -> bool {
    ["Cloneable", "Serializable"].contains(&name)
        || ["java.lang", "java.io"].iter().any(|package| is_known(&format!("{package}.{name}")))
}

/// Whether the type has a method with these erased parameter types.
pub fn declares(qualified: &str, name: &str, parameter_types: &[String]) -> bool {
    let lists = methods(qualified).filter_map(|method| method.strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')'));
    lists.map(|list| list.split_terminator(',').collect::<Vec<_>>()).any(|theirs| {
        theirs.len() == parameter_types.len()
            && theirs.iter().zip(parameter_types).all(|(&theirs, ours)| theirs == "_" || theirs == ours)
    })
}

/// The simple names of an exception and of its superclasses.
pub fn exception_lineage(qualified: &str) -> Option<Vec<String>> {
    superclass(qualified).map(|_| lineage(simple_name(qualified)).map(str::to_owned).collect())
}

/// Whether one is the other or extends it, as far as their simple names tell.
pub fn is_subtype(narrow: &str, wide: &str) -> bool {
    lineage(narrow).any(|name| name == wide)
        || SUPERTYPES.iter().any(|(name, endings)| *name == wide && endings.iter().any(|end| narrow.ends_with(end)))
}

fn lineage(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| exceptions().find(|(_, own, _)| own == name).map(|(.., parent)| parent))
}

pub fn is_unchecked(lineage: &[String]) -> bool {
    lineage.iter().any(|name| name == "RuntimeException" || name == "Error")
}

fn superclass(qualified: &str) -> Option<&'static str> {
    exceptions().find(|(package, name, _)| qualified.strip_prefix(package) == Some(name)).map(|(.., parent)| parent)
}

/// The package, name and superclass of each.
fn exceptions() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    EXCEPTIONS.lines().filter_map(|line| line.split_once(' ')).flat_map(|(parent, names)| {
        let mut package = "";
        names.split(' ').filter_map(move |name| {
            package = if name.ends_with('.') { name } else { package };
            (name != package).then_some((package, name, parent))
        })
    })
}

fn methods(qualified: &str) -> impl Iterator<Item = &'static str> {
    let lines = METHODS.lines().filter_map(|line| line.split_once(": "));
    lines
        .filter(move |(types, _)| types.split(' ').any(|name| name == qualified))
        .flat_map(|(_, methods)| methods.split(' '))
}
