using System.IO;
using UnityEditor.AssetImporters;
using UnityEngine;

namespace Stampede
{
    /// <summary>Makes each .h5 file a ControllerAsset, and again whenever it changes.</summary>
    [ScriptedImporter(1, "h5")]
    public sealed class ControllerImporter : ScriptedImporter
    {
        public override void OnImportAsset(AssetImportContext context)
        {
            var asset = ScriptableObject.CreateInstance<ControllerAsset>();
            asset.bytes = File.ReadAllBytes(context.assetPath);
            context.AddObjectToAsset("controller", asset);
            context.SetMainObject(asset);
        }
    }
}
