// Records play for `stampede compare`, `stampede fit` and the learner `imitate`, from C#. It needs the
// same shared library as Stampede.cs. See docs/guide/recordings.md.
using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Text;

namespace Stampede
{
    /// <summary>Writes a CSV file of senses and actions. Use it from one thread at a time.</summary>
    public sealed class Recorder : IDisposable
    {
        readonly Handle handle;
        readonly int senseCount, actionCount;
        readonly byte[] error = new byte[2048];

        /// <summary>The names are the task's, in the order of your rows. A file that exists is
        /// refused.</summary>
        /// <exception cref="IOException">It was refused; this says why.</exception>
        public Recorder(string path, string[] senses, string[] actions, float tickSeconds)
        {
            if (path == null || senses == null || actions == null)
                throw new ArgumentNullException(path == null ? "path" : senses == null ? "senses" : "actions");
            senseCount = senses.Length;
            actionCount = actions.Length;
            IntPtr[] senseNames = Names(senses), actionNames = Names(actions);
            int status = stampede_recorder_open(Encoding.UTF8.GetBytes(path + "\0"), senseNames,
                                                actionNames, tickSeconds, out handle, error);
            Array.ForEach(senseNames, Marshal.FreeHGlobal);
            Array.ForEach(actionNames, Marshal.FreeHGlobal);
            Check(status);
        }

        /// <summary>Adds what a character sensed at the start of a tick, and what it then did. Call
        /// it in every tick. It allocates nothing.</summary>
        public void Add(int episode, int tick, float[] senses, float[] actions, int seat = 0)
        {
            if (senses == null || senses.Length != senseCount)
                throw new ArgumentException("It needs " + senseCount + " floats.", "senses");
            if (actions == null || actions.Length != actionCount)
                throw new ArgumentException("It needs " + actionCount + " floats.", "actions");
            Check(stampede_recorder_add(handle, episode, tick, seat, senses, actions, error));
        }

        /// <summary>Writes the last rows.</summary>
        /// <exception cref="IOException">A row was lost.</exception>
        public void Dispose()
        {
            if (handle.IsClosed)
                return;
            IntPtr open = handle.DangerousGetHandle();
            handle.SetHandleAsInvalid();
            Check(stampede_recorder_close(open, error));
        }

        void Check(int status)
        {
            if (status != 0)
                throw new IOException(Encoding.UTF8.GetString(error, 0, Array.IndexOf(error, (byte)0)));
        }

        static IntPtr[] Names(string[] names)
        {
            var listed = new IntPtr[names.Length + 1];
            for (int i = 0; i < names.Length; i++)
                listed[i] = Marshal.StringToHGlobalAnsi(names[i] ?? "");
            return listed;
        }

        sealed class Handle : SafeHandle
        {
            public Handle() : base(IntPtr.Zero, true) { }
            public override bool IsInvalid { get { return handle == IntPtr.Zero; } }

            protected override bool ReleaseHandle()
            {
                return stampede_recorder_close(handle, null) == 0;
            }
        }

#if GODOT
        // Controller tells .NET where the add-on's library is.
        static Recorder()
        {
            System.Runtime.CompilerServices.RuntimeHelpers.RunClassConstructor(typeof(Controller).TypeHandle);
        }
#endif

#if (UNITY_IOS || UNITY_WEBGL) && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "stampede_runtime";
#endif
        const CallingConvention C = CallingConvention.Cdecl;

        [DllImport(Library, CallingConvention = C)]
        static extern int stampede_recorder_open(byte[] path, IntPtr[] senses, IntPtr[] actions,
                                                 float tickSeconds, out Handle opened,
                                                 [Out] byte[] error);
        [DllImport(Library, CallingConvention = C)]
        static extern int stampede_recorder_add(Handle recorder, int episode, int tick, int seat,
                                                float[] senses, float[] actions, [Out] byte[] error);
        [DllImport(Library, CallingConvention = C)]
        static extern int stampede_recorder_close(IntPtr recorder, [Out] byte[] error);
    }
}
