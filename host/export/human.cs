
    // Human limits, whose state follows the network's own memory. `limits` is empty without them.

    readonly float[] seen = new float[Senses.Length], unkept = new float[MemoryCount];

    // Each `at` is where the character's row starts.
    void DecideOne(float[] senses, int sensesAt, float[] memory, int memoryAt, float[] actions,
                   int actionsAt)
    {
        const int delay = 0, hold = 1, senseNoise = 2, drift = 5, queue = 3, mindWords = 4;
        if (limits.Length == 0)
        {
            RunNetwork(senses, sensesAt, memory, memoryAt, actions, actionsAt);
            return;
        }
        if (memory == null)
        {
            System.Array.Clear(unkept, 0, unkept.Length);
            memory = unkept;
            memoryAt = 0;
        }
        int mind = memoryAt + MemoryCount - mindWords, room = (int)limits[delay];
        bool begun = memory[mind] > 0f;
        System.Array.Copy(senses, sensesAt, seen, 0, seen.Length);
        RollNoise(memory, mind, limits[drift]);
        for (int i = 0; limits[senseNoise] > 0f && i < forms.Length; i++)
            seen[i] = BlurSense(memory, mind, i, limits[senseNoise]);
        foreach (int[] mask in flags)
            foreach (int flag in mask)
                seen[flag] = senses[sensesAt + flag];
        RunNetwork(seen, 0, memory, memoryAt, actions, actionsAt);
        for (int i = 0; i < choices.Length; i++)
        {
            int at = mind - (choices.Length - i) * (queue + room);
            float wanted = actions[actionsAt + i], late = wanted;
            for (int age = 0; age < room; age++)
            {
                float older = begun ? memory[at + queue + age] : wanted;
                memory[at + queue + age] = late;
                late = older;
            }
            if (choices[i].Length == 0)
            {
                actions[actionsAt + i] = MoveRange(memory, mind, at, i, late);
                continue;
            }
            float goal = HoldGoal(memory, begun, at, limits[hold], late);
            for (int k = 0; k < choices[i].Length; k++)
                if (goal == choices[i][k] && !(flags[i].Length > 0 && seen[flags[i][k]] > 0.5f))
                    actions[actionsAt + i] = choices[i][k];
        }
        memory[mind] = 1f;
    }

    // A mind is: whether it has begun, the noise's phase, its last seed, and its next.
    void RollNoise(float[] memory, int mind, float drift)
    {
        uint hash = 0;
        for (int i = 0; i < forms.Length; i++)
        {
            uint bits = BitsOf(seen[i]);
            bool plain = unchecked((bits & 0x7fffffffu) - 0x00800000u) < 0x7f000000u;
            hash = unchecked((hash ^ (hash >> 15) ^ (plain ? bits : 0u)) * 0x9e3779b1u);
        }
        bool begun = memory[mind] > 0f;
        float seed = Clamped(memory[mind + 3], 0f, 0xffffff);
        float fresh = (int)(unchecked((uint)(int)seed * 0xfd43fdu + (Scrambled(hash) | 1u)) & 0xffffffu);
        float phase = begun ? (float)(Clamped(memory[mind + 1], 0f, 1f) + drift) : 1f;
        float older = begun ? seed : 0xffffff - fresh;
        memory[mind + 1] = phase < 1f ? phase : 0f;
        memory[mind + 2] = Clamped(phase < 1f ? memory[mind + 2] : older, 0f, 0xffffff);
        memory[mind + 3] = phase < 1f ? seed : fresh;
    }

    static uint Scrambled(uint bits)
    {
        bits = unchecked((bits ^ (bits >> 16)) * 0x85ebca6bu);
        bits = unchecked((bits ^ (bits >> 13)) * 0xc2b2ae35u);
        return bits ^ (bits >> 16);
    }

    static float DrawNoise(float seed, int number)
    {
        uint bits = Scrambled(unchecked((uint)(int)seed + (uint)(number + 1) * 0x9e3779b9u));
        return (float)((float)((int)(bits >> 8) * (1f / 16777216f)) - 0.5f);
    }

    static float Blurred(float[] memory, int mind, int number, float value, float size)
    {
        float come = memory[mind + 1], left = (float)(1f - come);
        float next = (float)(DrawNoise(memory[mind + 3], number) * (float)(1f - (float)(left * left)));
        float faded = Fma(DrawNoise(memory[mind + 2], number), (float)(1f - (float)(come * come)), next);
        return Fma(faded, (float)(3.35f * size), value);
    }

    static float Rounded(float value)
    {
        return (float)((float)(value + 12582912f) - 12582912f);
    }

    float BlurSense(float[] memory, int mind, int i, float noise)
    {
        float sense = seen[i], low = senseRanges[2 * i], high = senseRanges[2 * i + 1];
        float blurred = Blurred(memory, mind, i, sense, (float)(noise * (float)(high - low)));
        bool whole = System.Math.Abs((float)(Rounded(sense) - sense)) < 1.0e-30f;
        return sense >= low && sense <= high ? Clamped(whole ? Rounded(blurred) : blurred, low, high) : sense;
    }

    // An action's words are: its goal, the wait until that may change, its hand, and its queue.
    static float HoldGoal(float[] memory, bool begun, int at, float hold, float wanted)
    {
        float old = memory[at];
        float wait = (float)((memory[at + 1] < hold ? memory[at + 1] : hold) - 1f);
        wait = wait > 0f ? wait : 0f;
        memory[at] = begun && wait > 0f ? old : wanted;
        memory[at + 1] = begun && memory[at] == old ? wait : hold;
        return memory[at];
    }

    static float MoveRange(float[] memory, int mind, int at, int i, float late)
    {
        const int hold = 1, actionNoise = 3, stride = 4, reach = 6;
        bool begun = memory[mind] > 0f;
        float low = actionRanges[2 * i], high = actionRanges[2 * i + 1], span = (float)(high - low);
        float rest = Clamped(0f, low, high), unused = (float)(1f - limits[reach + i]);
        float shaken = Blurred(memory, mind, forms.Length + i, late, (float)(limits[actionNoise] * span));
        float wanted = Clamped(shaken, Fma(unused, (float)(rest - low), low), Fma(unused, (float)(rest - high), high));
        float goal = Clamped(HoldGoal(memory, begun, at, limits[hold], wanted), low, high);
        float hand = begun ? Clamped(memory[at + 2], low, high) : goal, step = (float)(limits[stride] * span);
        return memory[at + 2] = Clamped(goal, (float)(hand - step), (float)(hand + step));
    }
