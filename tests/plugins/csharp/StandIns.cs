// The few members of Godot's and Unity's libraries that the project's C# uses, since neither can be
// installed for the tests. They show that it compiles and what it does, not that an engine takes it.
using System;
using System.IO;

namespace Godot
{
    static class OS
    {
        public static bool HasFeature(string tag)
        {
            return Environment.GetEnvironmentVariable("GODOT_FEATURE") == tag;
        }

        public static string GetExecutablePath()
        {
            return Path.GetFullPath("game/game.x86_64");
        }
    }

    static class ProjectSettings
    {
        public static string GlobalizePath(string path)
        {
            return Path.GetFullPath(path.Replace("res://", "project/"));
        }
    }
}

namespace UnityEngine
{
    public sealed class HideInInspector : Attribute { }

    public sealed class PreferBinarySerialization : Attribute { }

    public class ScriptableObject
    {
        public string name { get; set; }

        public static T CreateInstance<T>() where T : ScriptableObject
        {
            return Activator.CreateInstance<T>();
        }
    }
}

namespace UnityEditor.AssetImporters
{
    public sealed class ScriptedImporterAttribute : Attribute
    {
        public ScriptedImporterAttribute(int version, string ending) { }
    }

    public abstract class ScriptedImporter
    {
        public abstract void OnImportAsset(AssetImportContext context);
    }

    public sealed class AssetImportContext
    {
        public string assetPath { get; set; }
        public UnityEngine.ScriptableObject mainObject { get; private set; }

        public void AddObjectToAsset(string identifier, UnityEngine.ScriptableObject added)
        {
            added.name = Path.GetFileNameWithoutExtension(assetPath);
        }

        public void SetMainObject(UnityEngine.ScriptableObject main)
        {
            mainObject = main;
        }
    }
}
