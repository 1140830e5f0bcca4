// Imports a file as Unity would: Import FILE SENSE prints the sense's place, or what is wrong.
using System;
using System.IO;

static class Import
{
    static void Main(string[] arguments)
    {
        var context = new UnityEditor.AssetImporters.AssetImportContext { assetPath = arguments[0] };
        new Stampede.ControllerImporter().OnImportAsset(context);
        try
        {
            using (var brain = ((Stampede.ControllerAsset)context.mainObject).Load())
                Console.WriteLine(brain.PlaceOfSense(arguments[1]));
        }
        catch (Exception mistake) when (mistake is InvalidDataException || mistake is ArgumentException)
        {
            Console.WriteLine(mistake.Message);
        }
    }
}
