/* The sum that keeps the best of an item's splits, and the leftmost on a tie. */

typedef struct {
    VEC value, split;
} FN(best_type);

ENS_INLINE FN(best_type) FN(best_nothing)(void)
{
    FN(best_type) sum;
    sum.value = V(set)(V(worst));
    sum.split = LABEL(1);
    return sum;
}

ENS_INLINE FN(best_type) FN(best_add)(FN(best_type) sum, VEC value, VEC split, int earlier)
{
    const VEC best = V(best)(sum.value, value);
    sum.split = earlier ? V(if_same)(best, value, split, sum.split)
                        : V(if_same)(best, sum.value, sum.split, split);
    sum.value = best;
    return sum;
}

/* A split's label is V(label_zero) plus its number. In a float, that leaves the number in the
 * lowest bits, where it can be read without a conversion. */
ENS_INLINE ptrdiff_t FN(split_of)(const T *label)
{
    V(bits) bits;
    memcpy(&bits, label, sizeof bits);
    return (ptrdiff_t)(bits & 0xffff);
}
