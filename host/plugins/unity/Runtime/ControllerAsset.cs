using System.IO;
using UnityEngine;

namespace Stampede
{
    /// <summary>An .h5 file in the project, which a script's field can refer to.</summary>
    [PreferBinarySerialization]
    public sealed class ControllerAsset : ScriptableObject
    {
        [HideInInspector] public byte[] bytes = new byte[0];

        /// <summary>Characters may share the controller. Dispose it when the level ends.</summary>
        /// <exception cref="InvalidDataException">It was refused; this says why.</exception>
        public Controller Load()
        {
            try
            {
                return new Controller(bytes);
            }
            catch (InvalidDataException refusal)
            {
                throw new InvalidDataException(name + ": " + refusal.Message);
            }
        }
    }
}
