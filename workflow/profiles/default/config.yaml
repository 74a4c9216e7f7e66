# Read by every run in a study. Its keys override those of --profile, so cores and conda stay out of it.
scheduler: greedy # the default starts a solver for every choice of jobs
rerun-triggers: [mtime, software-env] # all else that a result depends on is in its path's key
quiet: [host]
show-failed-logs: true

# After a kill, the same command resumes. The workflow holds a lock of its own, which ends with its process.
nolock: true
rerun-incomplete: true
