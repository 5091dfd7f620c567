import Std.Data.HashMap

/-! A table of results by a hash of their inputs, which forgets those that are no longer asked for. -/

namespace Tiller.Worker

structure Generations (α : Type) where
  young : Std.HashMap UInt64 α := {}
  old : Std.HashMap UInt64 α := {}

structure Cache (α : Type) where
  entries : IO.Ref (Generations α)
  /-- It keeps at least this many of the latest entries, and at most twice as many. -/
  room : IO.Ref Nat

def Cache.new (room : Nat) : BaseIO (Cache α) := return ⟨← IO.mkRef {}, ← IO.mkRef room⟩

def Cache.insert (cache : Cache α) (key : UInt64) (value : α) : BaseIO Unit := do
  let room ← cache.room.get
  cache.entries.modify fun { young, old } =>
    if young.size < room then { young := young.insert key value, old }
    else { young := {(key, value)}, old := young }

def Cache.find? (cache : Cache α) (key : UInt64) : BaseIO (Option α) := do
  let (young?, old?) ← cache.entries.modifyGet fun all => ((all.young[key]?, all.old[key]?), all)
  if young?.isNone then old?.forM (cache.insert key)
  return young? <|> old?

def Cache.remember (cache : Cache α) (key : UInt64) (compute : IO α) : IO α := do
  if let some value ← cache.find? key then return value
  let value ← compute
  cache.insert key value
  return value

end Tiller.Worker
