# shellcheck shell=bash
# Source this to build or run the trainer. Unless LIBTORCH names a libtorch, it installs one in the user's cache.

torch_version=2.11.0
torch_home=${XDG_CACHE_HOME:-$HOME/.cache}/comgen/torch-$torch_version
if [[ -z ${LIBTORCH:-} ]]; then
    if [[ ! -e $torch_home/complete ]]; then
        echo "Installing libtorch $torch_version into $torch_home" >&2
        python3 -m venv "$torch_home"
        "$torch_home/bin/pip" install --quiet "torch==$torch_version" huggingface_hub >&2
        touch "$torch_home/complete"
    fi
    LIBTORCH=$(echo "$torch_home"/lib/python3*/site-packages/torch)
fi
export LIBTORCH LIBTORCH_CXX11_ABI=1
export LD_LIBRARY_PATH=$LIBTORCH/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
# The `hf` command downloads the base weights.
export PATH=$PATH:$torch_home/bin
# glibc would hand every large tensor back to the kernel, and fault its pages in again at the next step.
export MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=8000000000
# oneDNN compiles a kernel for each shape of matrix product, and batches have many shapes.
export ONEDNN_PRIMITIVE_CACHE_CAPACITY=16384 LRU_CACHE_CAPACITY=16384
