// The calls on a handle itself. Define PG_SETTING(name, parameters) and include this file, which undefines it again. In
// it, PG_IF_CLASSIC keeps its text only for the calls that cuBLAS also spells with _v2.
#define PG_IF_CLASSIC(...) __VA_ARGS__
PG_SETTING(Create, (Handle* handle))
PG_SETTING(Destroy, (Handle handle))
PG_SETTING(SetStream, (Handle handle, Stream stream))
PG_SETTING(GetStream, (Handle handle, Stream* stream))
PG_SETTING(SetPointerMode, (Handle handle, PointerMode mode))
PG_SETTING(GetPointerMode, (Handle handle, PointerMode* mode))
PG_SETTING(SetWorkspace, (Handle handle, void* workspace, std::size_t bytes))
#undef PG_IF_CLASSIC
#define PG_IF_CLASSIC(...)
PG_SETTING(SetMathMode, (Handle handle, MathMode mode))
PG_SETTING(GetMathMode, (Handle handle, MathMode* mode))
PG_SETTING(SetAtomicsMode, (Handle handle, AtomicsMode mode))
PG_SETTING(GetAtomicsMode, (Handle handle, AtomicsMode* mode))
#undef PG_IF_CLASSIC
#undef PG_SETTING
