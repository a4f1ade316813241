kernel void unwritten(global int *out, int i) {
    local int tile[8];
    int never[4], once[4];
    once[i] = 1;
    out[0] = tile[i] + never[i] + never[1] + once[0];
}

typedef struct { int count, items[1]; } List;

kernel void bounds(global int *out, global List *list) {
    int row[4] = {0}, grid[2][3] = {0};
    for (int *p = row; p != &row[4]; p++) *p = *out;
    out[0] = row[3] + grid[1][2] + list->items[5];
    out[1] = row[4];
    out[2] = row[-1];
    out[3] = grid[2][0];
    out[4] = grid[0][3];
}
