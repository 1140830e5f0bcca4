// Records through the C# binding: Recording FILE.csv.
using System;
using System.IO;

static class Recording
{
    static void Main(string[] arguments)
    {
        try
        {
            using (var recorder = new Stampede.Recorder(arguments[0], new[] { "gap_m", "speed_mps" },
                                                        new[] { "push" }, 0.02f))
            {
                recorder.Add(3, 0, new[] { 1.5f, 1 / 3f }, new[] { -1f });
                recorder.Add(3, 1, new[] { 2f, 0f }, new[] { 0.25f }, 1);
                recorder.Add(3, 2, new[] { 2f }, new[] { 0f });
            }
        }
        catch (Exception refusal) when (refusal is IOException || refusal is ArgumentException)
        {
            Console.WriteLine(refusal.Message);
        }
    }
}
