package gotrace

// #include <gotrace/format.h>
import "C"

import "strconv"

// A Type is a kind of event, in the vocabulary of Go 1.26 whatever the trace's format.
type Type uint16

// The types. gotrace/format.h lists the fields of each.
const (
	EvEventBatch          Type = C.GOTRACE_EV_EVENT_BATCH
	EvStacks              Type = C.GOTRACE_EV_STACKS
	EvStack               Type = C.GOTRACE_EV_STACK
	EvStrings             Type = C.GOTRACE_EV_STRINGS
	EvString              Type = C.GOTRACE_EV_STRING
	EvCPUSamples          Type = C.GOTRACE_EV_CPU_SAMPLES
	EvCPUSample           Type = C.GOTRACE_EV_CPU_SAMPLE
	EvFrequency           Type = C.GOTRACE_EV_FREQUENCY
	EvProcsChange         Type = C.GOTRACE_EV_PROCS_CHANGE
	EvProcStart           Type = C.GOTRACE_EV_PROC_START
	EvProcStop            Type = C.GOTRACE_EV_PROC_STOP
	EvProcSteal           Type = C.GOTRACE_EV_PROC_STEAL
	EvProcStatus          Type = C.GOTRACE_EV_PROC_STATUS
	EvGoCreate            Type = C.GOTRACE_EV_GO_CREATE
	EvGoCreateSyscall     Type = C.GOTRACE_EV_GO_CREATE_SYSCALL
	EvGoStart             Type = C.GOTRACE_EV_GO_START
	EvGoDestroy           Type = C.GOTRACE_EV_GO_DESTROY
	EvGoDestroySyscall    Type = C.GOTRACE_EV_GO_DESTROY_SYSCALL
	EvGoStop              Type = C.GOTRACE_EV_GO_STOP
	EvGoBlock             Type = C.GOTRACE_EV_GO_BLOCK
	EvGoUnblock           Type = C.GOTRACE_EV_GO_UNBLOCK
	EvGoSyscallBegin      Type = C.GOTRACE_EV_GO_SYSCALL_BEGIN
	EvGoSyscallEnd        Type = C.GOTRACE_EV_GO_SYSCALL_END
	EvGoSyscallEndBlocked Type = C.GOTRACE_EV_GO_SYSCALL_END_BLOCKED
	EvGoStatus            Type = C.GOTRACE_EV_GO_STATUS
	EvSTWBegin            Type = C.GOTRACE_EV_STW_BEGIN
	EvSTWEnd              Type = C.GOTRACE_EV_STW_END
	EvGCActive            Type = C.GOTRACE_EV_GC_ACTIVE
	EvGCBegin             Type = C.GOTRACE_EV_GC_BEGIN
	EvGCEnd               Type = C.GOTRACE_EV_GC_END
	EvGCSweepActive       Type = C.GOTRACE_EV_GC_SWEEP_ACTIVE
	EvGCSweepBegin        Type = C.GOTRACE_EV_GC_SWEEP_BEGIN
	EvGCSweepEnd          Type = C.GOTRACE_EV_GC_SWEEP_END
	EvGCMarkAssistActive  Type = C.GOTRACE_EV_GC_MARK_ASSIST_ACTIVE
	EvGCMarkAssistBegin   Type = C.GOTRACE_EV_GC_MARK_ASSIST_BEGIN
	EvGCMarkAssistEnd     Type = C.GOTRACE_EV_GC_MARK_ASSIST_END
	EvHeapAlloc           Type = C.GOTRACE_EV_HEAP_ALLOC
	EvHeapGoal            Type = C.GOTRACE_EV_HEAP_GOAL
	EvGoLabel             Type = C.GOTRACE_EV_GO_LABEL
	EvUserTaskBegin       Type = C.GOTRACE_EV_USER_TASK_BEGIN
	EvUserTaskEnd         Type = C.GOTRACE_EV_USER_TASK_END
	EvUserRegionBegin     Type = C.GOTRACE_EV_USER_REGION_BEGIN
	EvUserRegionEnd       Type = C.GOTRACE_EV_USER_REGION_END
	EvUserLog             Type = C.GOTRACE_EV_USER_LOG
	EvGoSwitch            Type = C.GOTRACE_EV_GO_SWITCH
	EvGoSwitchDestroy     Type = C.GOTRACE_EV_GO_SWITCH_DESTROY
	EvGoCreateBlocked     Type = C.GOTRACE_EV_GO_CREATE_BLOCKED
	EvGoStatusStack       Type = C.GOTRACE_EV_GO_STATUS_STACK
	EvExperimentalBatch   Type = C.GOTRACE_EV_EXPERIMENTAL_BATCH
	EvSync                Type = C.GOTRACE_EV_SYNC
	EvClockSnapshot       Type = C.GOTRACE_EV_CLOCK_SNAPSHOT
	EvEndOfGeneration     Type = C.GOTRACE_EV_END_OF_GENERATION
	EvSpan                Type = C.GOTRACE_EV_SPAN
	EvSpanAlloc           Type = C.GOTRACE_EV_SPAN_ALLOC
	EvSpanFree            Type = C.GOTRACE_EV_SPAN_FREE
	EvHeapObject          Type = C.GOTRACE_EV_HEAP_OBJECT
	EvHeapObjectAlloc     Type = C.GOTRACE_EV_HEAP_OBJECT_ALLOC
	EvHeapObjectFree      Type = C.GOTRACE_EV_HEAP_OBJECT_FREE
	EvGoroutineStack      Type = C.GOTRACE_EV_GOROUTINE_STACK
	EvGoroutineStackAlloc Type = C.GOTRACE_EV_GOROUTINE_STACK_ALLOC
	EvGoroutineStackFree  Type = C.GOTRACE_EV_GOROUTINE_STACK_FREE
	EvGoSysBlock          Type = C.GOTRACE_EV_GO_SYS_BLOCK
	EvTimerGoroutine      Type = C.GOTRACE_EV_TIMER_GOROUTINE
	EvFutileWakeup        Type = C.GOTRACE_EV_FUTILE_WAKEUP
)

// A Field names a number, text or stack of an event.
type Field uint16

// The fields. gotrace/format.h describes each.
const (
	FieldDT          Field = C.GOTRACE_FIELD_DT
	FieldDSeq        Field = C.GOTRACE_FIELD_DSEQ
	FieldTicks       Field = C.GOTRACE_FIELD_TICKS
	FieldGeneration  Field = C.GOTRACE_FIELD_GENERATION
	FieldSize        Field = C.GOTRACE_FIELD_SIZE
	FieldFrequency   Field = C.GOTRACE_FIELD_FREQUENCY
	FieldID          Field = C.GOTRACE_FIELD_ID
	FieldFrames      Field = C.GOTRACE_FIELD_FRAMES
	FieldData        Field = C.GOTRACE_FIELD_DATA
	FieldTarget      Field = C.GOTRACE_FIELD_TARGET
	FieldProc        Field = C.GOTRACE_FIELD_PROC
	FieldThread      Field = C.GOTRACE_FIELD_THREAD
	FieldSeq         Field = C.GOTRACE_FIELD_SEQ
	FieldStatus      Field = C.GOTRACE_FIELD_STATUS
	FieldStack       Field = C.GOTRACE_FIELD_STACK
	FieldTargetStack Field = C.GOTRACE_FIELD_TARGET_STACK
	FieldPC          Field = C.GOTRACE_FIELD_PC
	FieldReason      Field = C.GOTRACE_FIELD_REASON
	FieldKind        Field = C.GOTRACE_FIELD_KIND
	FieldLabel       Field = C.GOTRACE_FIELD_LABEL
	FieldProcs       Field = C.GOTRACE_FIELD_PROCS
	FieldBytes       Field = C.GOTRACE_FIELD_BYTES
	FieldSwept       Field = C.GOTRACE_FIELD_SWEPT
	FieldReclaimed   Field = C.GOTRACE_FIELD_RECLAIMED
	FieldTask        Field = C.GOTRACE_FIELD_TASK
	FieldParent      Field = C.GOTRACE_FIELD_PARENT
	FieldName        Field = C.GOTRACE_FIELD_NAME
	FieldMode        Field = C.GOTRACE_FIELD_MODE
	FieldKey         Field = C.GOTRACE_FIELD_KEY
	FieldValue       Field = C.GOTRACE_FIELD_VALUE
	FieldMono        Field = C.GOTRACE_FIELD_MONO
	FieldSec         Field = C.GOTRACE_FIELD_SEC
	FieldNsec        Field = C.GOTRACE_FIELD_NSEC
	FieldExperiment  Field = C.GOTRACE_FIELD_EXPERIMENT
	FieldPages       Field = C.GOTRACE_FIELD_PAGES
	FieldTypeID      Field = C.GOTRACE_FIELD_TYPE_ID
	FieldOrder       Field = C.GOTRACE_FIELD_ORDER
	FieldFiller      Field = C.GOTRACE_FIELD_FILLER
)

var typeNames = func() (names [C.GOTRACE_TYPE_LIMIT]string) {
	for i := range names {
		names[i] = C.GoString(C.gotrace_type_name(C.uint(i)))
	}
	return names
}()

// String returns the type's name, such as "GoBlock".
func (t Type) String() string {
	if int(t) < len(typeNames) && typeNames[t] != "" {
		return typeNames[t]
	}
	return "Type(" + strconv.Itoa(int(t)) + ")"
}
