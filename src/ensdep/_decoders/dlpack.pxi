# A torch tensor's memory as an array, through the table of C functions that DLPack 1.2 defines. The
# usual way, through Python, takes several times as long as decoding a sentence.

cdef struct DLTensor:
    char* data
    int32_t device_type, device_id, ndim
    uint8_t code, bits
    uint16_t lanes
    int64_t* shape
    int64_t* strides
    uint64_t byte_offset

cdef struct ExchangeTable:
    uint32_t major, minor
    void* unused[4]
    int (*describe)(void* tensor, DLTensor* description) noexcept

cdef enum:
    DL_CPU = 1

cdef enum:
    DL_INT, DL_UINT, DL_FLOAT, DL_HANDLE, DL_BFLOAT, DL_COMPLEX, DL_BOOL

cdef extern from "Python.h":
    void* PyCapsule_GetPointer(object capsule, const char* name)

cdef object ndarray = np.ndarray
# Set once, at the first tensor. The table stays NULL for a torch that has none.
cdef object tensor_type = None, from_numpy = None
cdef tuple watchers = ()
cdef const ExchangeTable* exchange = NULL


cdef int meet_torch() except -1:
    global exchange, from_numpy, tensor_type, watchers
    torch = sys.modules["torch"]
    cdef const ExchangeTable* table = <const ExchangeTable*>PyCapsule_GetPointer(
        getattr(torch.Tensor, "__dlpack_c_exchange_api__", None), "dlpack_exchange_api"
    )
    PyErr_Clear()
    tests, maker, kind = mode_tests(), torch.from_numpy, torch.Tensor
    with cython.critical_section(raised):
        if tensor_type is None:
            watchers, from_numpy = tests, maker
            exchange = table if table and table.major == 1 and table.describe else NULL
            tensor_type = kind
    return 0


cdef int dtype_of(const DLTensor* tensor) noexcept:
    """NumPy's number for the type, or -1. bfloat16 passes as its bits."""
    if tensor.code == DL_FLOAT:
        return (
            cnp.NPY_FLOAT32 if tensor.bits == 32 else cnp.NPY_FLOAT64 if tensor.bits == 64
            else cnp.NPY_FLOAT16
        )
    if tensor.code == DL_INT and tensor.bits >= 32:
        return cnp.NPY_INT64 if tensor.bits == 64 else cnp.NPY_INT32
    return cnp.NPY_BOOL if tensor.code == DL_BOOL else (
        cnp.NPY_UINT16 if tensor.code == DL_BFLOAT else -1
    )


cdef object view_of_tensor(value, bint* is_bfloat):
    """None unless the tensor's memory holds its values, and nothing is recording the call."""
    cdef DLTensor tensor
    cdef cnp.npy_intp[3] shape, strides
    cdef int axis
    for is_watched in watchers:
        if is_watched():
            return None
    if exchange.describe(<void*>value, &tensor):
        PyErr_Clear()
        return None
    cdef int dtype = dtype_of(&tensor)
    if (
        tensor.device_type != DL_CPU or dtype < 0 or tensor.ndim > 3 or not tensor.data
        or not tensor.strides or (tensor.code == DL_BFLOAT and not is_bfloat) or value.is_neg()
    ):
        return None
    for axis in range(tensor.ndim):
        shape[axis], strides[axis] = tensor.shape[axis], tensor.strides[axis] * (tensor.bits // 8)
    array = cnp.PyArray_New(
        ndarray, tensor.ndim, shape, dtype, strides, tensor.data + tensor.byte_offset, 0, 0, None
    )
    cnp.set_array_base(array, value)
    if is_bfloat:
        is_bfloat[0] = tensor.code == DL_BFLOAT
    return array


cdef inline object view_of(value, bint* is_bfloat):
    """`value` as an array, or None if that would take more than a look at its memory."""
    if type(value) is ndarray:
        return None if cnp.PyArray_ISUSERDEF(<cnp.ndarray>value) else value
    if tensor_type is None and "torch" in sys.modules and is_tensor(value):
        meet_torch()
    return view_of_tensor(value, is_bfloat) if type(value) is tensor_type and exchange else None


cdef cnp.ndarray plain(value, str name, bint* is_bfloat):
    array = view_of(value, is_bfloat)
    return <cnp.ndarray>(as_array(value, name) if array is None else array)


cdef object result_like(result, given):
    """`result` as a tensor on the device of `given`, if that is a tensor."""
    if type(given) is ndarray:
        return result
    if type(given) is tensor_type and given.is_cpu:
        return from_numpy(result)
    return like(result, given)
