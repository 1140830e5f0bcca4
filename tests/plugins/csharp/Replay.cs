// Acts with exported networks: Replay CLASS... reads CLASS.senses, one character's decisions in
// turn, writes CLASS.actions, and prints what else the class does.
using System;
using System.IO;

static class Replay
{
    delegate void Act(float[] senses, float[] memory, float[] actions, int count);

    static void Main(string[] names)
    {
        foreach (string name in names)
            Play(Type.GetType(name, true));
    }

    static T Field<T>(Type type, string name)
    {
        return (T)type.GetField(name).GetValue(null);
    }

    static void Play(Type type)
    {
        object network = Activator.CreateInstance(type);
        var act = (Act)type.GetMethod("Act").CreateDelegate(typeof(Act), network);
        var senses = new float[Field<string[]>(type, "Senses").Length];
        var actions = new float[Field<string[]>(type, "Actions").Length];
        var memory = new float[Field<int>(type, "MemoryCount")];
        byte[] allSenses = File.ReadAllBytes(type.Name + ".senses");
        int rows = allSenses.Length / (4 * senses.Length);
        var allActions = new byte[4 * rows * actions.Length];

        // Here each row is a new character, and that may not depend on how many decide together.
        var crowd = new float[3 * senses.Length];
        var together = new float[3 * actions.Length];
        Buffer.BlockCopy(allSenses, 0, crowd, 0, 4 * crowd.Length);
        act(crowd, new float[3 * memory.Length], together, 3);
        Array.Copy(crowd, 2 * senses.Length, senses, 0, senses.Length);
        act(senses, null, actions, 1);
        bool alike = Array.TrueForAll(new[] { 0, actions.Length - 1 },
                                      i => actions[i] == together[2 * actions.Length + i]);

        long allocated = GC.GetAllocatedBytesForCurrentThread();
        for (int row = 0; row < rows; row++)
        {
            Buffer.BlockCopy(allSenses, 4 * row * senses.Length, senses, 0, 4 * senses.Length);
            act(senses, memory, actions, 1);
            Buffer.BlockCopy(actions, 0, allActions, 4 * row * actions.Length, 4 * actions.Length);
        }
        allocated = GC.GetAllocatedBytesForCurrentThread() - allocated;
        File.WriteAllBytes(type.Name + ".actions", allActions);

        int decisions = 0;
        object[] clock = { 0.0, 1.0 / 144 };
        for (int frame = 0; frame < 144 * 60; frame++)
            decisions += (bool)type.GetMethod("DecisionDue").Invoke(null, clock) ? 1 : 0;
        Console.WriteLine(string.Join(" ", type.Name, type.GetMethod("Check").Invoke(network, null),
                                      alike, allocated, decisions));
    }
}
