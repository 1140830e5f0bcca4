// The Stampede runtime for C#: Unity, Godot .NET or Mono. The Unity package and the Godot add-on
// hold this file. Elsewhere, put the shared library stampede_runtime beside your program. See
// docs/guide/engines.md.
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Stampede
{
    /// <summary>A trained controller. Any number of threads may act with it at once.</summary>
    public sealed class Controller : IDisposable
    {
        readonly Handle handle;

        /// <summary>The names of a row's senses and actions, in its order.</summary>
        public string[] Senses { get; private set; }
        public string[] Actions { get; private set; }
        /// <summary>The floats of one character's memory. They start as zeros.</summary>
        public int MemoryCount { get; private set; }
        public string Kind { get { return Text(stampede_kind(handle)); } }
        /// <summary>Save this with a character's memory, which suits only the same file.</summary>
        public uint Checksum { get { return stampede_checksum(handle); } }
        public int DecisionTicks { get { return stampede_decision_ticks(handle); } }
        public float TickSeconds { get { return stampede_tick_seconds(handle); } }

        readonly int senseCount, actionCount;

        /// <summary>Loads a run's best.h5, or an exported .h5 file.</summary>
        public static Controller Load(string path)
        {
            return new Controller(System.IO.File.ReadAllBytes(path));
        }

        /// <summary>Loads the bytes of such a file, as a TextAsset holds them.</summary>
        /// <exception cref="System.IO.InvalidDataException">It was refused; this says why.</exception>
        public Controller(byte[] file)
        {
            if (file == null)
                throw new ArgumentNullException("file");
            var error = new byte[2048];
            if (stampede_load_memory(file, (UIntPtr)file.Length, IntPtr.Zero, out handle, error) != 0)
                throw new System.IO.InvalidDataException(
                    Encoding.UTF8.GetString(error, 0, Array.IndexOf(error, (byte)0)));
            Senses = new string[senseCount = stampede_sense_count(handle)];
            Actions = new string[actionCount = stampede_action_count(handle)];
            MemoryCount = stampede_memory_count(handle);
            // A port starts with its name.
            for (int i = 0; i < senseCount; i++)
                Senses[i] = Text(Marshal.ReadIntPtr(stampede_sense_at(handle, i)));
            for (int i = 0; i < actionCount; i++)
                Actions[i] = Text(Marshal.ReadIntPtr(stampede_action_at(handle, i)));
        }

        /// <summary>The sense's place in a row, or -1. Letter case is ignored.</summary>
        public int FindSense(string name)
        {
            return stampede_find_sense(handle, Encoding.UTF8.GetBytes(name + "\0"));
        }

        public int FindAction(string name)
        {
            return stampede_find_action(handle, Encoding.UTF8.GetBytes(name + "\0"));
        }

        /// <summary>As FindSense, for a sense that it must have.</summary>
        /// <exception cref="ArgumentException">It has none; this lists those that it has.</exception>
        public int PlaceOfSense(string name)
        {
            return Found(FindSense(name), "sense", name, Senses);
        }

        public int PlaceOfAction(string name)
        {
            return Found(FindAction(name), "action", name, Actions);
        }

        static int Found(int place, string what, string name, string[] names)
        {
            if (place < 0)
                throw new ArgumentException("The controller has no " + what + " '" + name +
                                            "'. Use one of these: " + string.Join(", ", names) + ".");
            return place;
        }

        /// <summary>Decides for so many characters, whose rows follow one another. It allocates
        /// nothing. A null memory stands for zeros that are not kept. The flags of an action mask
        /// are among the senses: 1 forbids a choice.</summary>
        public void Act(float[] senses, float[] memory, float[] actions, int count = 1)
        {
            if (count < 0)
                throw new ArgumentOutOfRangeException("count");
            CheckLength(senses, count, senseCount, "senses");
            CheckLength(actions, count, actionCount, "actions");
            if (memory != null)
                CheckLength(memory, count, MemoryCount, "memory");
            stampede_act_batch(handle, (UIntPtr)count, senses, memory, actions);
        }

        /// <summary>What one of those characters is doing, if this is a behaviour.</summary>
        public string StateName(float[] memory, int character = 0)
        {
            if (character < 0)
                throw new ArgumentOutOfRangeException("character");
            CheckLength(memory, character + 1, MemoryCount, "memory");
            if (MemoryCount == 0)
                return "";
            return Text(stampede_state_name(handle, ref memory[character * MemoryCount]));
        }

        /// <summary>Call once a frame, and act if it gives true. The clock starts at 0.</summary>
        public bool DecisionDue(ref double clock, double frameSeconds)
        {
            return stampede_decision_due(handle, ref clock, frameSeconds) != 0;
        }

        public void Dispose()
        {
            handle.Dispose();
        }

        static void CheckLength(float[] rows, int count, int row, string name)
        {
            if (rows == null || rows.Length < (long)count * row)
                throw new ArgumentException("It needs " + count + " x " + row + " floats.", name);
        }

        static string Text(IntPtr chars)
        {
            int length = 0;
            while (Marshal.ReadByte(chars, length) != 0)
                length++;
            var bytes = new byte[length];
            Marshal.Copy(chars, bytes, 0, length);
            return Encoding.UTF8.GetString(bytes);
        }

        sealed class Handle : SafeHandle
        {
            public Handle() : base(IntPtr.Zero, true) { }
            public override bool IsInvalid { get { return handle == IntPtr.Zero; } }

            protected override bool ReleaseHandle()
            {
                stampede_unload(handle);
                return true;
            }
        }

#if GODOT
        // .NET does not look in a Godot project for libraries. The add-on's has the whole runtime,
        // and an export puts it beside the game. This leaves SetDllImportResolver to the game,
        // since an assembly may call that only once.
        static Controller()
        {
            System.Runtime.Loader.AssemblyLoadContext.GetLoadContext(typeof(Controller).Assembly)
                .ResolvingUnmanagedDll += (assembly, name) => name == Library ? AddOn() : IntPtr.Zero;
        }

        static IntPtr AddOn()
        {
            string folder = Godot.OS.HasFeature("editor")
                ? Godot.ProjectSettings.GlobalizePath("res://addons/stampede")
                : System.IO.Path.GetDirectoryName(Godot.OS.GetExecutablePath());
            string file = OperatingSystem.IsWindows() ? "stampede_godot.dll" : "libstampede_godot.so";
            NativeLibrary.TryLoad(System.IO.Path.Combine(folder, file), out IntPtr library);
            return library;
        }
#endif

#if (UNITY_IOS || UNITY_WEBGL) && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "stampede_runtime";
#endif
        const CallingConvention C = CallingConvention.Cdecl;

        [DllImport(Library, CallingConvention = C)]
        static extern int stampede_load_memory(byte[] bytes, UIntPtr size, IntPtr options,
                                               out Handle loaded, [Out] byte[] error);
        [DllImport(Library, CallingConvention = C)]
        static extern void stampede_unload(IntPtr controller);
        [DllImport(Library, CallingConvention = C)]
        static extern int stampede_sense_count(Handle controller);
        [DllImport(Library, CallingConvention = C)]
        static extern int stampede_action_count(Handle controller);
        [DllImport(Library, CallingConvention = C)]
        static extern int stampede_memory_count(Handle controller);
        [DllImport(Library, CallingConvention = C)]
        static extern IntPtr stampede_sense_at(Handle controller, int place);
        [DllImport(Library, CallingConvention = C)]
        static extern IntPtr stampede_action_at(Handle controller, int place);
        [DllImport(Library, CallingConvention = C)]
        static extern int stampede_find_sense(Handle controller, byte[] name);
        [DllImport(Library, CallingConvention = C)]
        static extern int stampede_find_action(Handle controller, byte[] name);
        [DllImport(Library, CallingConvention = C)]
        static extern IntPtr stampede_kind(Handle controller);
        [DllImport(Library, CallingConvention = C)]
        static extern uint stampede_checksum(Handle controller);
        [DllImport(Library, CallingConvention = C)]
        static extern int stampede_decision_ticks(Handle controller);
        [DllImport(Library, CallingConvention = C)]
        static extern float stampede_tick_seconds(Handle controller);
        [DllImport(Library, CallingConvention = C)]
        static extern void stampede_act_batch(Handle controller, UIntPtr count, float[] senses,
                                              [In, Out] float[] memory, [In, Out] float[] actions);
        [DllImport(Library, CallingConvention = C)]
        static extern IntPtr stampede_state_name(Handle controller, ref float memory);
        [DllImport(Library, CallingConvention = C)]
        static extern byte stampede_decision_due(Handle controller, ref double clock, double frame);
    }
}
