"""Makes .pte and .bpte files of any shape."""

import json
import struct
import subprocess

import flatbuffers

from rig import INSTALLED

WHEEL = INSTALLED / "executorch/executorch"
_FORMATS = {"BOOL": "?", "CHAR": "b", "BYTE": "B", "SHORT": "h", "INT": "i", "LONG": "q"}
_FORMATS |= {"HALF": "e", "FLOAT": "f", "DOUBLE": "d"}


def build_model(path, methods, repeat=1):
    """`methods` are audit.model.Method; `repeat` multiplies them and their names."""
    builder = flatbuffers.Builder()

    def table(fields):
        builder.StartObject(9)
        for field, offset in fields.items():
            builder.PrependUOffsetTRelativeSlot(field, offset, 0)
        return builder.EndObject()

    def vector(items, width=4, prepend=builder.PrependUOffsetTRelative):
        builder.StartVector(width, len(items), width)
        for item in reversed(items):
            prepend(item)
        return builder.EndVector()

    def named(names):
        parts = [map(builder.CreateString, name.split(".")) for name in names]
        return vector([table(dict(enumerate(each))) for each in parts] * repeat)

    plans = [
        table(
            {
                0: builder.CreateString(method.name),
                6: named(method.operators),
                7: named(method.delegates),
                8: vector([0, *method.planned_buffers], 8, builder.PrependInt64),
            }
        )
        for method in methods
    ]
    builder.Finish(table({1: vector(plans * repeat)}), file_identifier=b"ET12")
    path.write_bytes(builder.Output())
    return path


# The parts of a program, as JSON for `compile_program`.


def tensor(dtype, sizes, offset=0, dim_order=None):
    """With no `offset`, the tensor is outside the memory plan."""
    fields = {"scalar_type": dtype, "sizes": sizes, "dim_order": dim_order or [*range(len(sizes))]}
    if offset is not None:
        fields["allocation_info"] = {"memory_id": 1, "memory_offset_low": offset}
    return {"val_type": "Tensor", "val": fields}


def scalar(kind, value):
    return {"val_type": kind, "val": {f"{kind.lower()}_val": value}}


def method(values, inputs, outputs, call=None, name="forward", planned=1024):
    """`call` is an operator and the indices of its arguments."""
    operators, instructions = [], []
    if call:
        operators.append(dict(zip(("name", "overload"), call[0].split("."), strict=True)))
        instructions.append({"instr_args_type": "KernelCall", "instr_args": {"args": call[1]}})
    return {
        "name": name,
        "values": values,
        "inputs": inputs,
        "outputs": outputs,
        "chains": [{"instructions": instructions}],
        "operators": operators,
        "delegates": [],
        "non_const_buffer_sizes": [0, planned],
    }


def data(dtype, values, sizes=None, dim_order=None):
    """A tensor of a bundle's case. `values` are in the order of memory."""
    described = tensor(dtype, [len(values)] if sizes is None else sizes, None, dim_order)
    described["val"]["data"] = list(struct.pack(f"<{len(values)}{_FORMATS[dtype]}", *values))
    return described


def compile_program(folder, *methods):
    program = {"execution_plan": methods, "constant_segment": {"offsets": [0]}}
    return _flatc(WHEEL / "schema/program.fbs", program, folder / "model.pte")


def compile_bundle(program, **suites):
    """Each suite is a list of cases, and each case a pair of inputs and expected outputs."""
    bundle = {"version": 2, "method_test_suites": [], "program": list(program.read_bytes())}
    for name, cases in suites.items():
        listed = [{"inputs": inputs, "expected_outputs": outputs} for inputs, outputs in cases]
        bundle["method_test_suites"].append({"method_name": name, "test_cases": listed})
    schema = WHEEL / "devtools/bundled_program/serialize/bundled_program_schema.fbs"
    return _flatc(schema, bundle, program.with_suffix(".bpte"))


def _flatc(schema, content, file):
    """With ExecuTorch's own schema and flatc."""
    (source := file.with_suffix(".json")).write_text(json.dumps(content))
    command = WHEEL / "data/bin/flatc", "--binary", "-o", file.parent, schema, source
    subprocess.run(command, check=True)
    return file
