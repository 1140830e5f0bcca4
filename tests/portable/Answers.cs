// Acts through the C# binding: Answers CONTROLLER SENSES ACTIONS. The last two are files of floats,
// whose rows are decisions of eight characters in turn.
using System;
using System.IO;

static class Answers
{
    const int Characters = 8;

    static int Main(string[] arguments)
    {
        try
        {
            using (var brain = Stampede.Controller.Load(arguments[0]))
                File.WriteAllBytes(arguments[2], Act(brain, File.ReadAllBytes(arguments[1])));
            return 0;
        }
        catch (InvalidDataException refusal)
        {
            Console.Error.WriteLine(refusal.Message);
            return 2;
        }
    }

    static byte[] Act(Stampede.Controller brain, byte[] allSenses)
    {
        double clock = 0;
        Console.WriteLine(string.Join(" ", brain.Kind, brain.DecisionTicks, brain.Senses[0],
                                      brain.FindAction(brain.Actions[0]), brain.FindSense("no such"),
                                      brain.DecisionDue(ref clock, 0)));
        var senses = new float[Characters * brain.Senses.Length];
        var memory = new float[Characters * brain.MemoryCount];
        var actions = new float[Characters * brain.Actions.Length];
        int decisions = allSenses.Length / Buffer.ByteLength(senses);
        var allActions = new byte[decisions * Buffer.ByteLength(actions)];
        for (int i = 0; i < decisions; i++)
        {
            Buffer.BlockCopy(allSenses, i * 4 * senses.Length, senses, 0, 4 * senses.Length);
            brain.Act(senses, memory, actions, Characters);
            Buffer.BlockCopy(actions, 0, allActions, i * 4 * actions.Length, 4 * actions.Length);
        }
        return allActions;
    }
}
