/* gotrace reads and writes Go execution traces. This header includes all the others. */
#ifndef GOTRACE_H
#define GOTRACE_H

#include <gotrace/decoder.h>
#include <gotrace/encoder.h>
#include <gotrace/generation.h>
#include <gotrace/reader.h>
#include <gotrace/recorder.h>
#include <gotrace/synth.h>
#include <gotrace/timeline.h>
#include <gotrace/writer.h>

#endif
