# Layers of units, and the softmax.

BLOCK = LAYER_BLOCK


cdef inline float logarithm(float value) noexcept nogil:
    """Of a positive, normal number, to float32's precision."""
    cdef int32_t bits, exponent
    memcpy(&bits, &value, 4)
    exponent = (bits - 0x3F3504F3) >> 23  # leaves a factor between the roots of 1/2 and 2
    bits -= exponent * (1 << 23)
    memcpy(&value, &bits, 4)
    cdef float one = 1, z = (value - one) / (value + one), square = z * z
    cdef float series = <float>(2 / 5.0) + square * <float>(2 / 7.0)
    series = one + one + square * (<float>(2 / 3.0) + square * series)
    return z * series + <float>exponent * <float>0.6931471805599453


cdef inline double exponential(double value) noexcept nogil:
    """To nine digits. A value past 40 in magnitude counts as 40."""
    value = (value if value < 40 else 40) if value > -40 else -40
    cdef int64_t bits = <int64_t>(value * 1.4426950408889634 + 1023.5)
    cdef double scale, x = value - (bits - 1023) * 0.6931471805599453, square = x * x
    cdef double series = (1 / 720.0 + x * (1 / 5040.0)) + square * (1 / 40320.0)
    series = (1 / 24.0 + x * (1 / 120.0)) + square * series
    series = (1 + x) + square * ((0.5 + x * (1 / 6.0)) + square * series)
    bits <<= 52
    memcpy(&scale, &bits, 8)
    return series * scale


def probabilities(scores, items):
    """A softmax within each run of `items`, where "none is right" scores 0."""
    cdef Py_ssize_t i, start = 0, stop, size = len(items)
    result, items = np.array(scores, np.float64), np.ascontiguousarray(items, np.int64)
    cdef const int64_t* item = int64s(items, size)
    cdef double* odds = doubles(result, size)
    cdef double total
    with nogil:
        for i in range(size):
            odds[i] = exponential(odds[i])
        while start < size:
            stop, total = run_end(item, start, size), 1
            for i in range(start, stop):
                total += odds[i]
            for i in range(start, stop):
                odds[i] /= total
            start = stop
    return result


def apply_layer(inputs, categories, weights, bounds, floors, units):
    """Fill the first columns of `units`. The other arguments are as in the library's `ens_layer`.

    `inputs` is a list of float32 columns, or a matrix whose first columns count.
    """
    cdef Py_ssize_t k, size = len(units)
    cdef Layer layer
    layer.n_inputs, layer.n_categories = bounds[0] - 1, len(categories)
    layer.n_blocks, layer.n_weights = weights.shape[:2]
    layer.input_step = 1 if isinstance(inputs, list) else inputs.shape[1]
    layer.unit_step = units.shape[1]
    if (
        not 0 <= layer.n_inputs <= (len(inputs) if isinstance(inputs, list) else layer.input_step)
        or layer.n_categories > MAX_CATEGORIES
        or layer.n_blocks * LAYER_BLOCK > layer.unit_step
        or bounds[layer.n_categories] != layer.n_weights
    ):
        raise ValueError("the weights do not fit the inputs")
    pointers = np.empty(layer.n_inputs + layer.n_categories, np.int64)
    cdef const float** values = <const float**>int64s(pointers, 0)
    cdef const int32_t** codes = <const int32_t**>(values + layer.n_inputs)
    for k in range(layer.n_inputs):
        if isinstance(inputs, list):
            values[k] = floats(inputs[k], size)
        else:
            values[k] = floats(inputs, size * layer.input_step) + k
    for k in range(layer.n_categories):
        codes[k] = int32s(categories[k], size)
        if bounds[k] >= bounds[k + 1]:
            raise ValueError("a category has no weights")
    layer.inputs, layer.categories = values, codes
    layer.bounds = int32s(bounds, layer.n_categories + 1)
    layer.weights = floats(weights, layer.n_blocks * layer.n_weights * LAYER_BLOCK)
    layer.floors = floats(floors, layer.n_blocks * LAYER_BLOCK)
    layer.units = floats(units, size * layer.unit_step)
    cdef const Kernels* kernels = current_kernels()
    with nogil:
        kernels.apply_layer(&layer, size)
    return units
