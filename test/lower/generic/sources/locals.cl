// Locals live across loops and branches, and vectors are accessed by component.
kernel void run(global int *data, local int *shared)
{
    int id = get_local_id(0), total = 0, carried[4];
    for (int i = 0; i < 4; i++) {
        int squares[8];
        for (int j = 0; j < 8; j++)
            squares[j] = (i + j) * (i + j);
        carried[i] = squares[data[id + 1]] + (i ? carried[i - 1] : 0);
        if (carried[i] & 1) {
            int cubes[8];
            for (int j = 0; j < 8; j++)
                cubes[j] = j * j * j;
            total += cubes[data[i + 2]];
            continue;
        }
        total += 1;
    }
    int4 lanes = (int4)(1, 2, 3, 4);
    lanes.y = total;
    data[16 + id] = lanes.x + lanes.y + carried[data[3]];
}
