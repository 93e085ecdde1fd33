"""Makes .pte files of any shape."""

import flatbuffers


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
