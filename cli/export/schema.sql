PRAGMA user_version = 1;

CREATE TABLE files (
    -- One row for each trace. In all tables, times are in ns since its first event, and are cut to --from and --until.
    -- Ids of 2^63 and above are stored less 2^64, and so are negative. A text that is not UTF-8, or has a NUL, is a blob.
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    format TEXT NOT NULL, -- the first Go release that wrote it, such as '1.22'
    start INTEGER NOT NULL,
    duration INTEGER NOT NULL,
    error TEXT -- why only a part could be read, or NULL
);

CREATE TABLE goroutines (
    -- One row for each life. Go's own id may serve again, as for calls from C.
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL REFERENCES files,
    g INTEGER NOT NULL, -- Go's id
    function TEXT, -- where it began, or NULL if the trace does not say
    start INTEGER NOT NULL,
    duration INTEGER NOT NULL,
    created INTEGER NOT NULL, -- 0 if it was there before the start
    ended INTEGER NOT NULL, -- 0 if it is still there at the end
    creator_g INTEGER,
    creator_stack INTEGER REFERENCES stacks
);

CREATE TABLE spans (
    -- The states of goroutines, which cover each life once, and the work of the garbage collector.
    file INTEGER NOT NULL REFERENCES files,
    goroutine_row INTEGER REFERENCES goroutines, -- NULL for a GC cycle, and if it is not known
    kind TEXT NOT NULL, -- 'running', 'runnable', 'syscall' or 'blocked'; 'gc', 'pause', 'assist' or 'sweep'
    name TEXT, -- the reason to block, yield or pause; a system call's function; a GC worker's label
    start INTEGER NOT NULL,
    duration INTEGER NOT NULL,
    proc INTEGER, -- where it began
    task INTEGER, -- of the goroutine's innermost region
    stack INTEGER REFERENCES stacks, -- where it began; for a run, where the goroutine was last seen
    waker_g INTEGER, -- who ended a block, or began a wait for a proc
    waker_stack INTEGER REFERENCES stacks
);

CREATE TABLE tasks (
    -- Each trace.Task. In this table and the others, (file, task) names one.
    file INTEGER NOT NULL REFERENCES files,
    task INTEGER NOT NULL,
    parent INTEGER,
    name TEXT, -- NULL if it began before the trace
    start INTEGER NOT NULL,
    duration INTEGER NOT NULL,
    whole INTEGER NOT NULL, -- 0 if an end lies outside the trace or the range
    begin_g INTEGER,
    end_g INTEGER,
    stack INTEGER REFERENCES stacks -- where it began
);

CREATE TABLE regions (
    -- Each trace.Region.
    file INTEGER NOT NULL REFERENCES files,
    goroutine_row INTEGER NOT NULL REFERENCES goroutines,
    task INTEGER,
    name TEXT NOT NULL,
    start INTEGER NOT NULL,
    duration INTEGER NOT NULL,
    whole INTEGER NOT NULL, -- 0 if an end lies outside the trace or the range, or its goroutine ended inside it
    stack INTEGER REFERENCES stacks -- where it began
);

CREATE TABLE logs (
    -- Each trace.Log.
    file INTEGER NOT NULL REFERENCES files,
    goroutine_row INTEGER REFERENCES goroutines,
    task INTEGER,
    time INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    stack INTEGER REFERENCES stacks
);

CREATE TABLE stacks (
    -- Each stack once, for all files, with the call that stands for it: the innermost outside Go's own library.
    id INTEGER PRIMARY KEY,
    function TEXT,
    path TEXT,
    line INTEGER NOT NULL
);

CREATE TABLE frames (
    stack INTEGER NOT NULL REFERENCES stacks,
    depth INTEGER NOT NULL, -- 0 is the innermost call
    function TEXT,
    path TEXT,
    line INTEGER NOT NULL,
    pc INTEGER NOT NULL,
    PRIMARY KEY (stack, depth)
) WITHOUT ROWID;

CREATE INDEX tasks_by_id ON tasks (file, task);
CREATE INDEX regions_by_task ON regions (file, task);
CREATE INDEX logs_by_task ON logs (file, task);
