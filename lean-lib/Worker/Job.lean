import Worker.Compat

/-!
The user's commands are programs, which may be slow, ignore a cancel, or never end. So each runs as
a job on a thread of its own. A request can stop waiting for a job at any moment, and a job that
outlasts its patience ends the worker, since nothing else can stop a thread.
-/

open Lean

namespace Tiller.Worker

initialize output : Std.Mutex IO.FS.Stream ← do Std.Mutex.new (← IO.getStdout)

/-- The line feed before it ends whatever the user's own code has written. -/
def send (message : Json) : IO Unit := output.atomically do
  (← get).putStr s!"\n{message.compress}\n"
  (← get).flush

/-- Where a job's command stands, and the seconds that it may take. -/
structure Watch where
  path : String
  line : Nat
  patience : Nat
  deriving ToJson

/-- The running jobs by number, with their deadlines. There is a table while the watchdog runs. -/
private initialize watched : IO.Ref (Nat × Option (Std.HashMap Nat (Watch × Nat))) ← IO.mkRef (0, none)

/-- Ends once no job runs, so that an idle worker takes no time. -/
private def watchdog : IO Unit := do
  repeat
    IO.sleep 250
    let running ← watched.modifyGet fun (count, jobs) =>
      (jobs.elim [] (·.values), count, jobs.filter (!·.isEmpty))
    if running.isEmpty then break
    for (watch, deadline) in running do
      if deadline < (← IO.monoMsNow) then
        send <| Json.mkObj [("stalled", toJson watch)]
        IO.Process.forceExit 1

structure Job (α : Type) where
  task : Task (Except IO.Error α)
  cancel : IO.CancelToken

def Job.start (watch : Watch) (work : IO.CancelToken → IO α) : BaseIO (Job α) := do
  let deadline := (← IO.monoMsNow) + 1000 * watch.patience
  let (id, isFirst) ← watched.modifyGet fun (count, jobs) =>
    ((count, jobs.isNone), count + 1, some ((jobs.getD {}).insert count (watch, deadline)))
  if isFirst then discard <| IO.asTask (prio := .dedicated) watchdog
  let cancel ← IO.CancelToken.new
  let task ← IO.asTask (prio := .dedicated) do
    try work cancel finally watched.modify fun (count, jobs) => (count, jobs.map (·.erase id))
  return { task, cancel }

/-- Waits for `task`, unless `cancel` is set first. -/
def await (task : Task (Except IO.Error α)) (cancel : IO.CancelToken) : IO α := do
  let first : IO.Promise (Except IO.Error α) ← IO.Promise.new
  let cancelled := Except.error (IO.userError "cancelled")
  BaseIO.chainTask task (sync := true) first.resolve
  Compat.onCancel cancel (first.resolve cancelled)
  IO.ofExcept (← IO.wait (first.resultD cancelled))

/-- Does `work` for one request, and cancels it with that. -/
def Job.run (watch : Watch) (cancel : IO.CancelToken) (work : IO.CancelToken → IO α) : IO α := do
  let job ← Job.start watch work
  Compat.onCancel cancel job.cancel.set
  await job.task cancel

/-- Jobs that outlive a cancelled request, by a hash of their inputs, each with how many wait for it. -/
abbrev SharedJobs (α : Type) := Std.Mutex (Std.HashMap UInt64 (Job α × Nat))

/-- Cancels the jobs that nobody waits for. -/
def SharedJobs.abandon (jobs : SharedJobs α) : IO Unit := do
  let unwanted ← jobs.atomically <| modifyGet (·.partition fun _ (_, waiting) => waiting == 0)
  unwanted.forM fun _ (job, _) => job.cancel.set

/-- The next keystroke's request usually needs the same job, so it goes on until another is needed. -/
def SharedJobs.run (jobs : SharedJobs α) (key : UInt64) (watch : Watch) (cancel : IO.CancelToken)
    (work : IO.CancelToken → IO α) : IO α := do
  let job ← jobs.atomically do
    let (job, waiting) ← (← get)[key]?.getDM do return (← Job.start watch work, 0)
    modify (·.insert key (job, waiting + 1))
    return job
  try
    jobs.abandon
    await job.task cancel
  finally
    jobs.atomically <| modify (·.modify key fun (job, waiting) => (job, waiting - 1))

end Tiller.Worker
