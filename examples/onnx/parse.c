/* Parse with the exported model, a sentence at a time and with no Python.
 *
 *     parse libensdep_onnx.so FOLDER/parser.onnx < FOLDER/words.txt
 */
#define _POSIX_C_SOURCE 200809L
#include <inttypes.h>
#include <onnxruntime_c_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROOT = 1, MAX_WORDS = 8192 };

static const OrtApi *ort;

static void check(OrtStatus *status)
{
    if (status) {
        fprintf(stderr, "%s\n", ort->GetErrorMessage(status));
        exit(1);
    }
}

static void parse(OrtSession *session, const OrtMemoryInfo *cpu, int64_t *words, int n_words)
{
    const char *input_name = "words", *output_name = "heads";
    const int64_t shape[] = {1, n_words + 1};
    OrtValue *input, *output = NULL;
    int64_t *heads;
    check(ort->CreateTensorWithDataAsOrtValue(cpu, words, (n_words + 1) * sizeof *words, shape, 2,
                                              ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64, &input));
    check(ort->Run(session, NULL, &input_name, (const OrtValue *const *)&input, 1, &output_name, 1,
                   &output));
    check(ort->GetTensorMutableData(output, (void **)&heads));
    for (int word = 1; word <= n_words; word++)
        printf(word > 1 ? " %" PRId64 : "%" PRId64, heads[word]);
    printf("\n");
    ort->ReleaseValue(output);
    ort->ReleaseValue(input);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s OPERATORS MODEL < WORDS\n", argv[0]);
        return 2;
    }
    OrtEnv *environment;
    OrtSessionOptions *options;
    OrtSession *session;
    OrtMemoryInfo *cpu;
    ort = OrtGetApiBase()->GetApi(ORT_API_VERSION);
    check(ort->CreateEnv(ORT_LOGGING_LEVEL_WARNING, "parser", &environment));
    check(ort->CreateSessionOptions(&options));
    check(ort->RegisterCustomOpsLibrary_V2(options, argv[1]));
    check(ort->CreateSession(environment, argv[2], options, &session));
    check(ort->CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault, &cpu));

    static int64_t words[MAX_WORDS + 2] = {ROOT};
    char *line = NULL, *end;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        int n_words = 0; /* One word past the limit is kept, for the decoder to refuse. */
        for (char *next = line; n_words <= MAX_WORDS; next = end, n_words++) {
            words[n_words + 1] = strtoll(next, &end, 10);
            if (end == next) break;
        }
        parse(session, cpu, words, n_words);
    }
    free(line);
    ort->ReleaseMemoryInfo(cpu);
    ort->ReleaseSession(session);
    ort->ReleaseSessionOptions(options);
    ort->ReleaseEnv(environment);
    return 0;
}
