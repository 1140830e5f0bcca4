// The baseline of the case fuzzy-inference: libfuzzylite on a rule base, with an engine for each
// thread. That library is under the GPL, so this is a program of its own, which bench/cases/peer.c
// talks to through its standard input and output.
//
// In: the threads, the rows and the FLL's length, as uint64; the FLL; the rows, as floats. Then for
// each further uint64 N it runs every row, and writes out the first N values.
#include <fl/Headers.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace {

template <typename T> bool take(T *items, std::size_t count) {
    return std::fread(items, sizeof *items, count, stdin) == count;
}

void run_rows(fl::Engine *engine, const float *senses, float *actions, std::size_t rows) {
    const std::vector<fl::InputVariable *> &inputs = engine->inputVariables();
    const std::vector<fl::OutputVariable *> &outputs = engine->outputVariables();
    for (std::size_t row = 0; row < rows; row++) {
        for (fl::InputVariable *input : inputs)
            input->setValue(*senses++);
        engine->process();
        for (const fl::OutputVariable *output : outputs)
            *actions++ = static_cast<float>(output->getValue());
    }
}

int serve() {
    std::uint64_t sizes[3];
    if (!take(sizes, 3))
        return 1;
    const std::size_t threads = sizes[0];
    const std::size_t rows = sizes[1];
    std::string fll(sizes[2], ' ');
    if (!take(&fll[0], fll.size()))
        return 1;
    // Each engine is made on a thread of its own, so that no two share a cache line.
    std::vector<std::unique_ptr<fl::Engine>> engines(threads);
    const std::unique_ptr<fl::Engine> first(fl::FllImporter().fromString(fll));
    const std::size_t inputs = first->numberOfInputVariables();
    const std::size_t outputs = first->numberOfOutputVariables();
    std::vector<float> senses(rows * inputs);
    std::vector<float> actions(rows * outputs);
    if (!take(senses.data(), senses.size()))
        return 1;
    for (std::uint64_t wanted; take(&wanted, 1) && wanted <= actions.size();) {
        std::vector<std::thread> workers;
        for (std::size_t i = 0; i < threads; i++) {
            workers.emplace_back([&, i] {
                const std::size_t start = rows * i / threads;
                if (!engines[i])
                    engines[i].reset(first->clone());
                run_rows(engines[i].get(), senses.data() + start * inputs,
                         actions.data() + start * outputs, rows * (i + 1) / threads - start);
            });
        }
        for (std::thread &worker : workers)
            worker.join();
        std::fwrite(actions.data(), sizeof(float), wanted, stdout);
        std::fflush(stdout);
    }
    return 0;
}

} // namespace

int main() {
    try {
        return serve();
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        return 1;
    }
}
