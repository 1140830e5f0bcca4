
    // The rest is the same for every network. Each result is cast to float, since some runtimes
    // would otherwise keep more digits than the trainer does.

    readonly float[][] units = MakeUnits();

    /// <summary>Decides for so many characters, whose rows follow one another. It allocates
    /// nothing. A character's memory is MemoryCount floats that start as zeros; null stands for
    /// zeros that are not kept. An instance serves one thread at a time.</summary>
    public void Act(float[] senses, float[] memory, float[] actions, int count = 1)
    {
        if (count < 0)
            throw new System.ArgumentOutOfRangeException("count");
        CheckLength(senses, count, Senses.Length, "senses");
        CheckLength(actions, count, Actions.Length, "actions");
        if (memory != null)
            CheckLength(memory, count, MemoryCount, "memory");
        for (int i = 0; i < count; i++)
            DecideOne(senses, i * Senses.Length, memory, i * MemoryCount, actions, i * Actions.Length);
    }

    /// <summary>Call once a frame, and act if it gives true. The clock starts at 0.</summary>
    public static bool DecisionDue(ref double clock, double frameSeconds)
    {
        bool timed = TickSeconds > 0f;
        double interval = (timed ? TickSeconds : 1.0) * DecisionTicks;
        double frame = !timed ? 1.0 : frameSeconds > 0.0 ? frameSeconds : 0.0;
        bool due = !(clock > 0.5 * frame && clock <= 2.0 * interval);
        double carried = clock >= -interval && clock <= interval ? clock : 0.0;
        double left = (due ? carried + interval : clock) - frame;
        clock = left > -0.5 * interval ? left : 0.0;
        return due;
    }

    /// <summary>Whether this build gives the trainer's known answers.</summary>
    public bool Check()
    {
        var memory = new float[knownCharacters * MemoryCount];
        var actions = new float[Actions.Length];
        int rows = knownActions.Length / actions.Length, outputs = knownOutputs.Length / rows;
        bool same = true;
        for (int row = 0; row < rows; row++)
        {
            DecideOne(knownSenses, row * Senses.Length, memory, row % knownCharacters * MemoryCount,
                      actions, 0);
            for (int i = 0; i < outputs; i++)
                same &= SameBits(units[units.Length - 1][i], knownOutputs[row * outputs + i]);
            for (int i = 0; i < actions.Length; i++)
                same &= SameBits(actions[i], knownActions[row * actions.Length + i]);
        }
        return same;
    }

    static void CheckLength(float[] rows, int count, int row, string name)
    {
        if (rows == null || rows.Length < (long)count * row)
            throw new System.ArgumentException("It needs " + count + " x " + row + " floats.", name);
    }

    static float[][] MakeUnits()
    {
        var made = new float[widths.Length][];
        for (int layer = 0; layer < made.Length; layer++)
            made[layer] = new float[widths[layer]];
        return made;
    }

    void RunNetwork(float[] senses, int sensesAt, float[] memory, int memoryAt, float[] actions,
                    int actionsAt)
    {
        float[] inputs = units[0], outputs = units[units.Length - 1];
        FillInputs(senses, sensesAt, inputs);
        for (int word = 0; word < words; word++)
            inputs[inputs.Length - words + word] =
                memory == null ? 0f : Clamped(memory[memoryAt + word], -1f, 1f);
        RunLayers();
        uint dice = 0;
        if (temperature > 0f)
        {
            dice = RollDice(memory == null ? 0f : memory[memoryAt + words], inputs);
            if (memory != null)
                memory[memoryAt + words] = (int)dice;
        }
        int output = 0;
        for (int i = 0; i < choices.Length; i++)
        {
            int count = choices[i].Length;
            for (int k = output; temperature > 0f && k < output + count; k++)
                outputs[k] = Fma(GumbelLog(dice, k), -temperature, outputs[k]);
            actions[actionsAt + i] = count == 0
                ? ScaleAction(outputs[output], actionRanges[2 * i], actionRanges[2 * i + 1])
                : choices[i][BestAllowed(outputs, output, count, flags[i], senses, sensesAt)];
            output += count == 0 ? 1 : count;
        }
        for (int word = 0; memory != null && word < words; word++, output++)
            memory[memoryAt + word] =
                Remembered(memory[memoryAt + word], outputs[output], outputs[output + words]);
    }

    static void FillInputs(float[] senses, int at, float[] inputs)
    {
        const int scaled = 0, binned = 1;
        for (int i = 0, input = 0; i < forms.Length; i++)
        {
            int bin = 0, last = edges[i].Length;
            while (bin < last && senses[at + i] >= edges[i][bin])
                bin++;
            if (forms[i] == scaled)
                inputs[input++] =
                    ScaleSense(senses[at + i], senseRanges[2 * i], senseRanges[2 * i + 1]);
            else if (forms[i] == binned)
                inputs[input++] = ScaleSense(bin, 0f, last);
            else
                for (int k = 0; k <= last; k++)
                    inputs[input++] = k == bin ? 1f : 0f;
        }
    }

    // A layer's numbers are weights[input][output], then its bias. The order of the sums matters.
    void RunLayers()
    {
        float[] numbers = weights;
        for (int layer = 1, at = 0; layer < units.Length; at += units[layer++].Length)
        {
            float[] inputs = units[layer - 1], sums = units[layer];
            System.Array.Copy(numbers, at + inputs.Length * sums.Length, sums, 0, sums.Length);
            foreach (float input in inputs)
                for (int i = 0; i < sums.Length; i++)
                    sums[i] = Fma(input, numbers[at++], sums[i]);
            for (int i = 0; layer + 1 < units.Length && i < sums.Length; i++)
                sums[i] = Activated(sums[i]);
        }
    }

    // The first of the best that its flag does not forbid, or the first of all if each is forbidden.
    static int BestAllowed(float[] scores, int first, int count, int[] mask, float[] senses, int at)
    {
        int chosen = -1;
        float best = 0f;
        for (int k = 0; k < count; k++)
        {
            bool forbidden = mask.Length > 0 && senses[at + mask[k]] > 0.5f;
            if (!forbidden && (chosen < 0 || scores[first + k] > best))
            {
                chosen = k;
                best = scores[first + k];
            }
        }
        return chosen < 0 ? 0 : chosen;
    }

    static float ScaleSense(float sense, float low, float high)
    {
        return Fma((float)(Clamped(sense, low, high) - low), (float)(2f / (float)(high - low)), -1f);
    }

    static float ScaleAction(float output, float low, float high)
    {
        return Clamped(Fma((float)(output + 1f), (float)(0.5f * (float)(high - low)), low), low, high);
    }

    static float Remembered(float word, float value, float gate)
    {
        float old = Clamped(word, -1f, 1f);
        float share = Clamped((float)((float)(gate * 4f) - 1f), 0f, 1f);
        float next = Fma(share, (float)(Clamped((float)(value * 8f), -1f, 1f) - old), old);
        return next > 1.0e-12f || next < -1.0e-12f ? next : 0f;
    }

    static uint Mixed(uint bits)
    {
        bits = unchecked(bits * 0x9E3779B1u);
        return bits ^ (bits >> 15);
    }

    static uint RollDice(float old, float[] inputs)
    {
        uint mixed = 0;
        foreach (float input in inputs)
            mixed = Mixed(mixed ^ BitsOf(input));
        return unchecked((uint)(int)Clamped(old, 0f, 0xffffff) * 0x43FD45u + (mixed | 1u)) & 0xffffffu;
    }

    static float GumbelLog(uint dice, int output)
    {
        uint own = unchecked(Mixed(dice + 1u) + (uint)output);
        float share = (float)((float)((int)(Mixed(Mixed(own)) >> 9) + 0.5f) * (1f / 8388608f));
        return LogOfNormal(-LogOfNormal(share));
    }

    static float Activated(float x)
    {
        const int relu = 0, tanh = 1;
        if (activation == relu)
            return x > 0f ? x : 0f;
        if (float.IsNaN(x))
            return x;
        float power;
        if (activation == tanh)
        {
            float part = ExpParts((float)(2f * Clamped(System.Math.Abs(x), 0f, 10f)), out power);
            float grown = Fma(power, part, (float)(power - 1f));
            float size = (float)(grown / (float)(grown + 2f));
            return x < 0f ? -size : size;
        }
        float rest = ExpParts(Clamped(-x, -87f, 80f), out power);
        return (float)(1f / (float)(1f + (x > 87f ? 0f : Fma(power, rest, power))));
    }

    // Splits e^x into power * (1 + result).
    static float ExpParts(float x, out float power)
    {
        const float rounder = 12582912f;
        float rounded = Fma(x, 1.44269504f, rounder);
        float n = (float)(rounded - rounder);
        float r = Fma(n, 1.90465430e-9f, Fma(n, -0.693147182f, x));
        float series = Fma(r, Fma(r, 1.98412698e-4f, 1.38888889e-3f), 8.33333333e-3f);
        series = Fma(r, Fma(r, Fma(r, series, 4.16666667e-2f), 0.166666667f), 0.5f);
        power = FloatOf((BitsOf(rounded) + 127u) << 23);
        return Fma((float)(r * r), series, r);
    }

    static float LogOfNormal(float x)
    {
        const uint rootHalf = 0x3f3504f3u;
        uint shifted = BitsOf(x) + (0x3f800000u - rootHalf);
        float mantissa = FloatOf((shifted & 0x007fffffu) + rootHalf);
        float s = (float)((float)(mantissa - 1f) / (float)(mantissa + 1f));
        float square = (float)(s * s);
        float series = Fma(square, Fma(square, 0.222222222f, 0.285714286f), 0.4f);
        series = Fma((float)(s * square), Fma(square, series, 0.666666667f), (float)(2f * s));
        return Fma((int)(shifted >> 23) - 127, 0.693147182f, series);
    }

    // It gives low for NaN.
    static float Clamped(float x, float low, float high)
    {
        x = x > low ? x : low;
        return x < high ? x : high;
    }

    // a * b + c, rounded once. A double holds the product exactly, so the sum can go wrong only
    // where it lands half way between two floats. There it is moved toward the true sum.
    [System.Runtime.CompilerServices.MethodImpl(
        System.Runtime.CompilerServices.MethodImplOptions.AggressiveInlining)]
    static float Fma(float a, float b, float c)
    {
        double product = (double)a * b, sum = product + c;
        long bits = System.BitConverter.DoubleToInt64Bits(sum);
        return (float)((bits & 0xfffffff) != 0 ? sum : RoundedToOdd(product, c, sum, bits));
    }

    static double RoundedToOdd(double product, double c, double sum, long bits)
    {
        double kept = sum - product, lost = (product - (sum - kept)) + (c - kept);
        if (!(lost > 0.0 || lost < 0.0))
            return sum;
        return System.BitConverter.Int64BitsToDouble((lost > 0.0) == (sum > 0.0) ? bits + 1 : bits - 1);
    }

    [System.Runtime.InteropServices.StructLayout(System.Runtime.InteropServices.LayoutKind.Explicit)]
    struct FloatOrBits
    {
        [System.Runtime.InteropServices.FieldOffset(0)] public float value;
        [System.Runtime.InteropServices.FieldOffset(0)] public uint bits;
    }

    static uint BitsOf(float value)
    {
        return new FloatOrBits { value = value }.bits;
    }

    static float FloatOf(uint bits)
    {
        return new FloatOrBits { bits = bits }.value;
    }

    static float[] FloatsOf(params uint[] bits)
    {
        var values = new float[bits.Length];
        System.Buffer.BlockCopy(bits, 0, values, 0, 4 * bits.Length);
        return values;
    }

    static bool SameBits(float a, float b)
    {
        return BitsOf(a) == BitsOf(b) || (float.IsNaN(a) && float.IsNaN(b));
    }
