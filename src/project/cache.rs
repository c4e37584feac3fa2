//! Computes a value once for each key, whichever thread asks first.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

pub(super) struct Cache<T>(Mutex<HashMap<String, Arc<OnceLock<Arc<T>>>>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Cache<T> {
    pub(super) fn get(&self, key: &str, compute: impl FnOnce() -> T) -> Arc<T> {
        let cell =
            self.0.lock().expect("the lock is never held during work").entry(key.to_owned()).or_default().clone();
        cell.get_or_init(|| Arc::new(compute())).clone()
    }
}
