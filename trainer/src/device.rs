//! Chooses where and in what precision to train.

use anyhow::{Result, bail};
pub use comgen::model::DeviceChoice;
use tch::{Cuda, Device, Kind};

pub fn choose(choice: DeviceChoice) -> Result<Device> {
    if choice == DeviceChoice::Cpu {
        return Ok(Device::Cpu);
    }
    // The linker drops libtorch_cuda because no symbol of it is used, and CUDA then reads as absent.
    // SAFETY: it is part of the libtorch that is already loaded, and it is never unloaded.
    let loaded = unsafe { libloading::Library::new(libloading::library_filename("torch_cuda")) }.map(std::mem::forget);
    match (loaded, choice) {
        (Ok(()), _) if Cuda::is_available() => Ok(Device::Cuda(0)),
        (_, DeviceChoice::Auto) => Ok(Device::Cpu),
        (Ok(()), _) => bail!("--device cuda: libtorch finds no CUDA device"),
        (Err(error), _) => bail!("--device cuda: this libtorch has no CUDA support ({error})"),
    }
}

/// bfloat16 where the processor multiplies it natively. Elsewhere it is far slower than floats.
pub fn cpu_kind() -> Kind {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512bf16") {
        return Kind::BFloat16;
    }
    Kind::Float
}
