/* ONNX Runtime operators Mst and Eisner, in the domain "ensdep", version 1.
 *
 *   scores    float or double, [batch, L+1, L+1] or [n+1, n+1]
 *   lengths   int64, optional: each sentence's words, or a mask of 0 and 1 over L+1 or L positions
 *   fixed     int64, optional, shaped like the result
 *   -> heads  int64, [batch, L+1] or [n+1]
 *
 * The attributes single_root (by default 1) and allow_no_tree (0) are as in Python.
 */
#include <libensdep.h>
#include <onnxruntime_c_api.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

/* The first whose operators can return an error. Asking for no more lets older runtimes load us. */
enum { API_VERSION = 16 };
enum { SCORES, LENGTHS, FIXED, N_INPUTS };

typedef int (*Decoder)(void *workspace, const ensdep_batch *batch, int64_t *heads);

typedef struct {
    OrtCustomOp base;
    const char *name;
    Decoder decode;
} Operator;

/* Threads may run one kernel at the same time, so it holds nothing that changes. */
typedef struct {
    const OrtApi *api;
    Decoder decode;
    int single_root, allow_no_tree;
} Kernel;

typedef struct {
    int is_given;
    void *data;
    ONNXTensorElementDataType type;
    size_t ndim;
    int64_t shape[3];
} Input;

#define TRY(call)                    \
    do {                             \
        OrtStatus *failure = (call); \
        if (failure) return failure; \
    } while (0)

static OrtStatus *refuse(const OrtApi *api, const char *message)
{
    return api->CreateStatus(ORT_INVALID_ARGUMENT, message);
}

static OrtStatus *read_input(const OrtApi *api, OrtKernelContext *context, size_t index,
                             Input *input)
{
    const OrtValue *value = NULL;
    OrtTensorTypeAndShapeInfo *info;
    size_t count;
    TRY(api->KernelContext_GetInputCount(context, &count));
    if (index < count) TRY(api->KernelContext_GetInput(context, index, &value));
    *input = (Input){.is_given = value != NULL};
    if (!value) return NULL;
    TRY(api->GetTensorMutableData((OrtValue *)value, &input->data));
    TRY(api->GetTensorTypeAndShape(value, &info));
    OrtStatus *status = api->GetTensorElementType(info, &input->type);
    if (!status) status = api->GetDimensionsCount(info, &input->ndim);
    if (!status && input->ndim <= 3) status = api->GetDimensions(info, input->shape, input->ndim);
    api->ReleaseTensorTypeAndShapeInfo(info);
    return status;
}

/* Whether `input` has a row of `width` for each sentence of `scores`. */
static int has_rows(const Input *input, const Input *scores, int64_t width)
{
    return input->ndim == scores->ndim - 1 && input->shape[input->ndim - 1] == width &&
           (input->ndim == 1 || input->shape[0] == scores->shape[0]);
}

static OrtStatus *count_words(const OrtApi *api, const Input *mask, const ensdep_batch *batch,
                              int64_t *lengths)
{
    const int64_t width = mask->shape[mask->ndim - 1];
    for (ptrdiff_t index = 0; index < batch->n_sentences; index++) {
        const int64_t *words = (const int64_t *)mask->data + (index + 1) * width - batch->max_words;
        int word = 0;
        while (word < batch->max_words && words[word] == 1) word++;
        lengths[index] = word;
        while (word < batch->max_words && words[word] == 0) word++;
        if (word < batch->max_words) {
            char message[160];
            snprintf(message, sizeof message,
                     "sentence at index %td, word %d: expected a mask of 1 at words and then 0",
                     index, word + 1);
            return refuse(api, message);
        }
    }
    return NULL;
}

static OrtStatus *decode(const Kernel *kernel, ensdep_batch batch, const Input *mask,
                         int64_t *heads)
{
    const OrtApi *api = kernel->api;
    void *workspace = ensdep_workspace_new(0);
    int64_t *lengths = mask ? calloc((size_t)batch.n_sentences, sizeof *lengths) : NULL;
    OrtStatus *status = NULL;
    if (!workspace || (mask && !lengths)) {
        status = api->CreateStatus(ORT_FAIL, "out of memory");
    } else if (mask) {
        status = count_words(api, mask, &batch, lengths);
        batch.lengths = lengths;
    }
    if (!status && kernel->decode(workspace, &batch, heads) != ENSDEP_OK)
        status = refuse(api, ensdep_error_message(workspace));
    free(lengths);
    ensdep_workspace_free(workspace);
    return status;
}

static OrtStatus *ORT_API_CALL compute(void *state, OrtKernelContext *context)
{
    const Kernel *kernel = state;
    const OrtApi *api = kernel->api;
    Input scores, lengths, fixed;
    TRY(read_input(api, context, SCORES, &scores));
    TRY(read_input(api, context, LENGTHS, &lengths));
    TRY(read_input(api, context, FIXED, &fixed));

    const int is_double = scores.type == ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE;
    const int64_t side = scores.shape[1], count = scores.ndim == 3 ? scores.shape[0] : 1;
    if (!is_double && scores.type != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT)
        return refuse(api, "scores: expected float or double");
    if (scores.ndim < 2 || scores.ndim > 3 || side < 1 || side > INT32_MAX ||
        scores.shape[scores.ndim - 1] != scores.shape[scores.ndim - 2])
        return refuse(api, "scores: expected the shape [n+1, n+1] or [batch, L+1, L+1]");
    const int are_counts = lengths.ndim <= 1 && (lengths.ndim ? lengths.shape[0] : 1) == count;
    const int is_mask = lengths.is_given && !are_counts;
    if (is_mask && !has_rows(&lengths, &scores, side) && !has_rows(&lengths, &scores, side - 1))
        return refuse(api, "lengths: expected one for each sentence, or a mask of its words");
    if (fixed.is_given && !has_rows(&fixed, &scores, side))
        return refuse(api, "fixed: expected the shape of the result");

    OrtValue *output;
    void *heads;
    TRY(api->KernelContext_GetOutput(context, 0, scores.shape, scores.ndim - 1, &output));
    TRY(api->GetTensorMutableData(output, &heads));
    const ensdep_batch batch = {
        .scores = scores.data,
        .n_sentences = (ptrdiff_t)count,
        .max_words = (int)side - 1,
        .is_double = is_double,
        .lengths = lengths.data,
        .fixed = fixed.data,
        .multi_root = !kernel->single_root,
        .allow_no_tree = kernel->allow_no_tree,
    };
    return count ? decode(kernel, batch, is_mask ? &lengths : NULL, heads) : NULL;
}

static int read_flag(const OrtApi *api, const OrtKernelInfo *info, const char *name, int otherwise)
{
    int64_t value;
    OrtStatus *absent = api->KernelInfoGetAttribute_int64(info, name, &value);
    if (!absent) return value != 0;
    api->ReleaseStatus(absent);
    return otherwise;
}

static OrtStatus *ORT_API_CALL create(const OrtCustomOp *op, const OrtApi *api,
                                      const OrtKernelInfo *info, void **state)
{
    Kernel *kernel = *state = malloc(sizeof *kernel);
    if (!kernel) return api->CreateStatus(ORT_FAIL, "out of memory");
    *kernel = (Kernel){api, ((const Operator *)op)->decode, read_flag(api, info, "single_root", 1),
                       read_flag(api, info, "allow_no_tree", 0)};
    return NULL;
}

static void ORT_API_CALL destroy(void *kernel) { free(kernel); }

static const char *ORT_API_CALL name(const OrtCustomOp *op) { return ((const Operator *)op)->name; }

/* ONNX Runtime asks for each fact of a signature through a function. */
#define FACT(type, function, answer)                         \
    static type ORT_API_CALL function(const OrtCustomOp *op) \
    {                                                        \
        (void)op;                                            \
        return answer;                                       \
    }
#define FACT_BY_INDEX(type, function, answer)                              \
    static type ORT_API_CALL function(const OrtCustomOp *op, size_t index) \
    {                                                                      \
        (void)op, (void)index;                                             \
        return answer;                                                     \
    }

FACT(const char *, provider, "CPUExecutionProvider")
FACT(size_t, n_inputs, N_INPUTS)
FACT(size_t, n_outputs, 1)
FACT_BY_INDEX(ONNXTensorElementDataType, input_type,
              index == SCORES ? ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED
                              : ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64)
FACT_BY_INDEX(ONNXTensorElementDataType, output_type, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64)
FACT_BY_INDEX(OrtCustomOpInputOutputCharacteristic, first_is_required,
              index ? INPUT_OUTPUT_OPTIONAL : INPUT_OUTPUT_REQUIRED)
FACT_BY_INDEX(OrtMemType, memory, OrtMemTypeDefault)

#define SIGNATURE                                                                      \
    {                                                                                  \
        .version = API_VERSION, .GetName = name, .GetExecutionProviderType = provider, \
        .GetInputTypeCount = n_inputs, .GetInputType = input_type,                     \
        .GetInputCharacteristic = first_is_required, .GetInputMemoryType = memory,     \
        .GetOutputTypeCount = n_outputs, .GetOutputType = output_type,                 \
        .GetOutputCharacteristic = first_is_required, .CreateKernelV2 = create,        \
        .KernelComputeV2 = compute, .KernelDestroy = destroy,                          \
    }

static const Operator mst = {SIGNATURE, "Mst", ensdep_mst_batch};
static const Operator eisner = {SIGNATURE, "Eisner", ensdep_eisner_batch};

EXPORTED OrtStatus *ORT_API_CALL RegisterCustomOps(OrtSessionOptions *options,
                                                   const OrtApiBase *base)
{
    const OrtApi *api = base->GetApi(API_VERSION);
    if (!api)
        return base->GetApi(1)->CreateStatus(ORT_FAIL, "ensdep needs ONNX Runtime 1.16 or later");
    /* It must outlive every session made with these options, so it is never released. */
    OrtCustomOpDomain *domain;
    TRY(api->CreateCustomOpDomain("ensdep", &domain));
    TRY(api->CustomOpDomain_Add(domain, &mst.base));
    TRY(api->CustomOpDomain_Add(domain, &eisner.base));
    return api->AddCustomOpDomain(options, domain);
}
